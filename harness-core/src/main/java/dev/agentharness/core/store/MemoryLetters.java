package dev.agentharness.core.store;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The letters of a {@link MemoryStore}, under its lock. */
final class MemoryLetters implements LetterStore {
    private final MemoryStore store;
    private final Map<String, StoredLetter> byId = new HashMap<>();
    private final Map<String, Set<String>> waitingByBox = new HashMap<>();
    private final Map<String, List<String>> bySender = new HashMap<>();

    MemoryLetters(MemoryStore store) {
        this.store = store;
    }

    @Override
    public void addLetter(StoredLetter letter) {
        synchronized (store) {
            if (byId.putIfAbsent(letter.id(), letter) == null) {
                waitingByBox
                        .computeIfAbsent(letter.box(), box -> new LinkedHashSet<>())
                        .add(letter.id());
                bySender.computeIfAbsent(letter.sender(), sender -> new ArrayList<>())
                        .add(letter.id());
            }
        }
    }

    @Override
    public Optional<StoredLetter> letter(String id) {
        synchronized (store) {
            return Optional.ofNullable(byId.get(id));
        }
    }

    @Override
    public Optional<StoredLetter> firstLetter(String box) {
        synchronized (store) {
            return waitingByBox.getOrDefault(box, Set.of()).stream().findFirst().map(byId::get);
        }
    }

    @Override
    public Optional<StoredRequest> firstListener(String box, Set<String> exceptUids) {
        return store.firstListener(box, exceptUids);
    }

    @Override
    public boolean deliver(String letterId, Mail mail) {
        synchronized (store) {
            StoredLetter letter = byId.get(letterId);
            if (letter == null || letter.taker() != null || !store.post(mail)) {
                return false;
            }
            take(letter, mail.uid());
            if (!bySender.containsKey(letter.sender())) {
                byId.remove(letterId);
            }
            return true;
        }
    }

    @Override
    public void withdrawLetter(String id) {
        synchronized (store) {
            letter(id)
                    .filter(letter -> letter.taker() == null)
                    .ifPresent(letter -> take(letter, StoredLetter.WITHDRAWN));
        }
    }

    private void take(StoredLetter letter, String taker) {
        byId.put(letter.id(), letter.with(null, taker));
        waitingByBox.computeIfPresent(
                letter.box(), (box, ids) -> ids.remove(letter.id()) && ids.isEmpty() ? null : ids);
    }

    void senderDeleted(String uid) {
        for (String id : requireNonNullElse(bySender.remove(uid), List.<String>of())) {
            StoredLetter letter = requireNonNull(byId.get(id));
            if (letter.awaitsReply() || letter.taker() != null) {
                withdrawLetter(id);
                byId.remove(id);
            }
        }
    }
}
