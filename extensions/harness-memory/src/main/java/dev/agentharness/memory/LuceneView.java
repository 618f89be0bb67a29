package dev.agentharness.memory;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.PriorityQueue;
import java.util.stream.Stream;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.SortedDocValuesField;
import org.apache.lucene.index.BinaryDocValues;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.ReaderUtil;
import org.apache.lucene.index.SortedDocValues;
import org.apache.lucene.index.StoredFields;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.MatchAllDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.SortField;
import org.apache.lucene.search.TermInSetQuery;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TermStatistics;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.VectorUtil;

/** Queries over one commit of a Lucene index. */
class LuceneView implements Index.View {
    static final String ENTRY = "entry";
    static final String TERMS = "terms";
    static final String LENGTH = "length";
    static final String VECTOR = "vector";
    static final String MODELS = "harness.memory.models";
    private static final SortField NEWEST = new SortField(Where.ID, SortField.Type.STRING, true);

    private record Scored(int doc, double score, BytesRef id) {}

    private interface Visitor {
        void visit(int doc) throws IOException;
    }

    final DirectoryReader reader;
    final IndexSearcher searcher;

    LuceneView(DirectoryReader reader) {
        this.reader = reader;
        this.searcher = new IndexSearcher(reader);
        searcher.setQueryCache(null);
    }

    @Override
    public List<Row> rows(Where where, int limit) throws IOException {
        StoredFields stored = reader.storedFields();
        List<Row> rows = new ArrayList<>();
        int most = limit == Integer.MAX_VALUE ? Math.max(1, searcher.count(query(where))) : limit;
        for (ScoreDoc found : searcher.search(query(where), most, new Sort(NEWEST)).scoreDocs) {
            rows.add(row(stored, found.doc));
        }
        return rows;
    }

    @Override
    public List<Index.Hit> byText(Where where, List<String> terms, int limit) throws IOException {
        BooleanQuery.Builder query =
                new BooleanQuery.Builder().add(query(where), Occur.FILTER).setMinimumNumberShouldMatch(1);
        terms.forEach(term -> query.add(new TermQuery(new Term(TERMS, term)), Occur.SHOULD));
        StoredFields stored = reader.storedFields();
        List<Index.Hit> hits = new ArrayList<>();
        for (ScoreDoc found :
                within(where).search(query.build(), limit, new Sort(SortField.FIELD_SCORE, NEWEST), true).scoreDocs) {
            hits.add(new Index.Hit(row(stored, found.doc), found.score));
        }
        return hits;
    }

    /** A searcher to whose BM25 the chosen rows are all that there is. */
    private IndexSearcher within(Where where) throws IOException {
        LongSummaryStatistics lengths = new LongSummaryStatistics();
        for (LeafReaderContext leaf : reader.leaves()) {
            NumericDocValues length = DocValues.getNumeric(leaf.reader(), LENGTH);
            visit(leaf, where, doc -> lengths.accept(length.advanceExact(doc) ? length.longValue() : 0));
        }
        long count = Math.max(1, lengths.getCount());
        IndexSearcher scoped = new IndexSearcher(reader) {
            @Override
            public CollectionStatistics collectionStatistics(String field) {
                return new CollectionStatistics(field, count, count, Math.max(count, lengths.getSum()), count);
            }

            @Override
            public TermStatistics termStatistics(Term term, int docFreq, long totalTermFreq) throws IOException {
                long having = Math.max(1, searcher.count(query(where.and(TERMS, Where.Test.IS, term.text()))));
                return new TermStatistics(term.bytes(), having, having);
            }
        };
        scoped.setQueryCache(null);
        return scoped;
    }

    @Override
    public List<Index.Hit> byVector(Where where, String model, float[] vector, int limit) throws IOException {
        List<Row> stale = rows(where.and(Where.MODEL, Where.Test.IS_NOT, model), 1);
        if (!stale.isEmpty()) {
            return List.of(new Index.Hit(stale.get(0), Index.STALE));
        }
        Comparator<Scored> worstFirst =
                Comparator.comparingDouble(Scored::score).thenComparing(Scored::id);
        PriorityQueue<Scored> best = new PriorityQueue<>(worstFirst);
        float[] other = new float[vector.length];
        for (LeafReaderContext leaf : reader.leaves()) {
            BinaryDocValues vectors = DocValues.getBinary(leaf.reader(), VECTOR);
            SortedDocValues ids = DocValues.getSorted(leaf.reader(), Where.ID);
            visit(leaf, where, doc -> {
                vectors.advanceExact(doc);
                double score = VectorUtil.dotProduct(vector, floats(vectors.binaryValue(), other));
                if ((best.size() < limit || score >= best.element().score()) && ids.advanceExact(doc)) {
                    best.add(new Scored(leaf.docBase + doc, score, BytesRef.deepCopyOf(ids.lookupOrd(ids.ordValue()))));
                    if (best.size() > limit) {
                        best.remove();
                    }
                }
            });
        }
        StoredFields stored = reader.storedFields();
        List<Index.Hit> hits = new ArrayList<>();
        for (Scored found : best.stream().sorted(worstFirst.reversed()).toList()) {
            hits.add(new Index.Hit(row(stored, found.doc()), found.score()));
        }
        return hits;
    }

    @Override
    public String models() throws IOException {
        return reader.getIndexCommit().getUserData().getOrDefault(MODELS, "[]");
    }

    private void visit(LeafReaderContext leaf, Where where, Visitor visitor) throws IOException {
        Scorer scorer = searcher.createWeight(searcher.rewrite(query(where)), ScoreMode.COMPLETE_NO_SCORES, 1)
                .scorer(leaf);
        DocIdSetIterator docs = scorer == null ? DocIdSetIterator.empty() : scorer.iterator();
        Bits live = leaf.reader().getLiveDocs();
        while (docs.nextDoc() != DocIdSetIterator.NO_MORE_DOCS) {
            if (live == null || live.get(docs.docID())) {
                visitor.visit(docs.docID());
            }
        }
    }

    private Row row(StoredFields stored, int doc) throws IOException {
        Document fields = stored.document(doc);
        LeafReaderContext leaf = reader.leaves().get(ReaderUtil.subIndex(doc, reader.leaves()));
        BinaryDocValues vectors = DocValues.getBinary(leaf.reader(), VECTOR);
        vectors.advanceExact(doc - leaf.docBase);
        BytesRef vector = vectors.binaryValue();
        return new Row(
                Row.ENTRY.decode(BytesRef.deepCopyOf(fields.getBinaryValue(ENTRY)).bytes),
                fields.get(Where.TOPIC),
                fields.get(Where.MODEL),
                floats(vector, new float[vector.length / Float.BYTES]));
    }

    private static float[] floats(BytesRef bytes, float[] into) {
        ByteBuffer.wrap(bytes.bytes, bytes.offset, bytes.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .asFloatBuffer()
                .get(into);
        return into;
    }

    static Query query(Where where) {
        BooleanQuery.Builder all = new BooleanQuery.Builder().add(new MatchAllDocsQuery(), Occur.FILTER);
        for (Where.Condition condition : where.conditions()) {
            String field = condition.field();
            Object value = condition.value();
            all.add(
                    switch (condition.test()) {
                        case IS, IS_NOT -> new TermQuery(new Term(field, (String) value));
                        case ONE_OF ->
                            new TermInSetQuery(
                                    field,
                                    Stream.of((String[]) value)
                                            .map(BytesRef::new)
                                            .toList());
                        case BELOW ->
                            SortedDocValuesField.newSlowRangeQuery(
                                    field, null, new BytesRef((String) value), true, false);
                        case LATER_THAN ->
                            NumericDocValuesField.newSlowRangeQuery(field, (long) value + 1, Long.MAX_VALUE);
                        case NOT_LATER_THAN ->
                            NumericDocValuesField.newSlowRangeQuery(field, Long.MIN_VALUE, (long) value);
                    },
                    condition.test() == Where.Test.IS_NOT ? Occur.MUST_NOT : Occur.FILTER);
        }
        return all.build();
    }
}
