import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.Stores;

/** Counts the values of `words` into `counts`, through a repartition topic and a changelog. */
public class CountWords {
  public static void main(String[] args) {
    Properties config = new Properties();
    config.putAll(Map.of(
        "bootstrap.servers", args[0],
        "state.dir", args[1],
        "application.id", "count-words",
        "processing.guarantee", "exactly_once_v2",
        "transaction.timeout.ms", "10000",
        "consumer.session.timeout.ms", "6000",
        "consumer.heartbeat.interval.ms", "1000",
        "default.key.serde", Serdes.StringSerde.class,
        "default.value.serde", Serdes.StringSerde.class));
    if (args.length > 2) config.put("group.protocol", args[2]);
    StreamsBuilder builder = new StreamsBuilder();
    builder.<String, String>stream("words")
        .groupBy((key, word) -> word)
        .count(Materialized.as(Stores.inMemoryKeyValueStore("totals")))
        .toStream()
        .mapValues(count -> count.toString())
        .to("counts");
    KafkaStreams streams = new KafkaStreams(builder.build(), config);
    streams.setUncaughtExceptionHandler(error -> StreamThreadExceptionResponse.REPLACE_THREAD);
    streams.start();
  }
}
