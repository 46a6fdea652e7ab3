import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.MultiDocValues;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.TermContext;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TermStatistics;
import org.apache.lucene.search.similarities.ClassicSimilarity;
import org.apache.lucene.store.MMapDirectory;

/**
 * Indexes documents from standard input in Lucene, then times the paper's kind of query on them.
 * It holds each distinct method once, as graft does, and is told the counts that include copies.
 */
final class LucenePeer {
    private static final String FIELD = "code";

    private final DataInputStream input = new DataInputStream(new BufferedInputStream(System.in, 1 << 20));
    private final Map<Term, Long> frequencies = new HashMap<>();
    private long documents;

    public static void main(String[] args) throws IOException {
        BooleanQuery.setMaxClauseCount(2048);
        MMapDirectory directory = new MMapDirectory(Paths.get(args[0]));
        directory.setUseUnmap(false);
        LucenePeer peer = new LucenePeer();
        peer.index(directory);
        peer.search(DirectoryReader.open(directory));
    }

    private void index(MMapDirectory directory) throws IOException {
        FieldType type = new FieldType();
        type.setIndexOptions(IndexOptions.DOCS_AND_FREQS);
        IndexWriterConfig config = new IndexWriterConfig(null).setSimilarity(new ClassicSimilarity());
        try (IndexWriter writer = new IndexWriter(directory, config.setRAMBufferSizeMB(512))) {
            while (input.readLong() == 1) {
                Document document = new Document();
                document.add(new NumericDocValuesField("key", input.readLong()));
                document.add(new Field(FIELD, new Tokens(input.readLong()), type));
                writer.addDocument(document);
            }
            writer.forceMerge(1);
        }
    }

    private void search(DirectoryReader reader) throws IOException {
        int top = (int) input.readLong();
        List<Query> queries = new ArrayList<>();
        for (long left = input.readLong(); left > 0; left--) {
            queries.add(readQuery());
        }
        IndexSearcher searcher = new CorpusWideSearcher(reader);
        searcher.setSimilarity(new ClassicSimilarity());
        NumericDocValues keys = MultiDocValues.getNumericValues(reader, "key");
        for (Query warmUp : queries) {
            searcher.search(warmUp, top);
        }
        for (Query query : queries) {
            long start = System.nanoTime();
            ScoreDoc[] hits = searcher.search(query, top).scoreDocs;
            StringBuilder line = new StringBuilder().append(System.nanoTime() - start);
            for (ScoreDoc hit : hits) {
                line.append(' ').append(Long.toUnsignedString(keys.get(hit.doc)));
            }
            System.out.println(line);
        }
    }

    private Query readQuery() throws IOException {
        documents = input.readLong();
        BooleanQuery.Builder query = new BooleanQuery.Builder();
        int clauses = 0;
        for (long left = input.readLong(); left > 0; left--) {
            Term term = new Term(FIELD, Long.toHexString(input.readLong()));
            for (long occurrences = input.readLong(); occurrences > 0; occurrences--) {
                query.add(new TermQuery(term), BooleanClause.Occur.SHOULD);
                clauses++;
            }
            frequencies.put(term, input.readLong());
        }
        return query.setMinimumNumberShouldMatch(clauses / 8).build();
    }

    private final class CorpusWideSearcher extends IndexSearcher {
        CorpusWideSearcher(DirectoryReader reader) {
            super(reader);
        }

        @Override
        public TermStatistics termStatistics(Term term, TermContext context) {
            return new TermStatistics(term.bytes(), frequencies.get(term), -1);
        }

        @Override
        public CollectionStatistics collectionStatistics(String field) {
            return new CollectionStatistics(field, documents, -1, -1, -1);
        }
    }

    /** The next terms of the input. */
    private final class Tokens extends TokenStream {
        private final CharTermAttribute text = addAttribute(CharTermAttribute.class);
        private long left;

        Tokens(long count) {
            left = count;
        }

        @Override
        public boolean incrementToken() throws IOException {
            if (left-- == 0) {
                return false;
            }
            clearAttributes();
            text.append(Long.toHexString(input.readLong()));
            return true;
        }
    }
}
