package dev.agentharness.memory;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.document.BinaryDocValuesField;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.SortedDocValuesField;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.Term;
import org.apache.lucene.util.BytesRef;

/** Changes to a Lucene index, on top of its latest commit. */
final class LuceneEdit extends LuceneView implements Index.Edit {
    private final IndexWriter writer;

    LuceneEdit(DirectoryReader reader, IndexWriter writer) {
        super(reader);
        this.writer = writer;
    }

    @Override
    public void put(Collection<Row> rows) throws IOException {
        for (Row row : rows) {
            MemoryEntry entry = row.entry();
            List<String> terms = Words.of(entry.lesson().text());
            ByteBuffer vector =
                    ByteBuffer.allocate(row.vector().length * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
            vector.asFloatBuffer().put(row.vector());
            Document fields = new Document();
            fields.add(new StringField(Where.ID, row.id(), Field.Store.NO));
            fields.add(new SortedDocValuesField(Where.ID, new BytesRef(row.id())));
            fields.add(new StringField(Where.TENANT, entry.tenant(), Field.Store.NO));
            fields.add(new StringField(Where.OWNER, entry.user(), Field.Store.NO));
            fields.add(new StringField(Where.TOPIC, row.topic(), Field.Store.YES));
            fields.add(new StringField(Where.MODEL, row.model(), Field.Store.YES));
            fields.add(
                    new NumericDocValuesField(Where.EXPIRES, entry.expiresAt().toEpochMilli()));
            fields.add(new TextField(TERMS, String.join(" ", terms), Field.Store.NO));
            fields.add(new NumericDocValuesField(LENGTH, terms.size()));
            fields.add(new BinaryDocValuesField(VECTOR, new BytesRef(vector.array())));
            fields.add(new StoredField(ENTRY, Row.ENTRY.encode(entry)));
            Term id = new Term(Where.ID, row.id());
            // An update makes the writer open every segment.
            if (reader.docFreq(id) == 0) {
                writer.addDocument(fields);
            } else {
                writer.updateDocument(id, fields);
            }
        }
    }

    @Override
    public int delete(Where where) throws IOException {
        writer.deleteDocuments(query(where));
        // Else the text would stay in the files until some later merge.
        writer.forceMergeDeletes();
        return searcher.count(query(where));
    }

    @Override
    public void models(String json) throws IOException {
        Map<String, String> data = new HashMap<>(reader.getIndexCommit().getUserData());
        data.put(MODELS, json);
        writer.setLiveCommitData(data.entrySet());
    }
}
