package dev.agentharness.core.store;

import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;

/** Passes letters' payloads through a codec. */
record EncodedLetters(LetterStore letters, PayloadCodec codec) implements LetterStore {
    @Override
    public void addLetter(StoredLetter letter) {
        letters.addLetter(change(letter, codec::encode));
    }

    @Override
    public Optional<StoredLetter> letter(String id) {
        return letters.letter(id).map(letter -> change(letter, codec::decode));
    }

    @Override
    public Optional<StoredLetter> firstLetter(String box) {
        return letters.firstLetter(box).map(letter -> change(letter, codec::decode));
    }

    @Override
    public Optional<StoredRequest> firstListener(String box, Set<String> exceptUids) {
        return letters.firstListener(box, exceptUids);
    }

    @Override
    public boolean deliver(String letterId, Mail mail) {
        return letters.deliver(letterId, EncodedStore.encoded(mail, codec));
    }

    @Override
    public void withdrawLetter(String id) {
        letters.withdrawLetter(id);
    }

    private static StoredLetter change(StoredLetter letter, BiFunction<byte[], String, byte[]> how) {
        return letter.payload() == null
                ? letter
                : letter.with(how.apply(letter.payload(), "letter " + letter.id()), letter.taker());
    }
}
