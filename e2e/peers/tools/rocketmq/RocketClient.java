import java.nio.charset.StandardCharsets;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.*;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.client.producer.SendResult;
import org.apache.rocketmq.client.producer.selector.SelectMessageQueueByHash;
import org.apache.rocketmq.common.compression.CompressionType;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.*;

/**
 * RocketMQ's own client, for the tests.
 *
 * <p>NAMESERVER produce TOPIC COMPRESSION COUNT BYTES: prints the key, queue and both ids of each message.
 *
 * <p>NAMESERVER ordered|concurrent TOPIC GROUP POISON: prints each message that it handles, and fails on POISON.
 */
public class RocketClient {
  public static void main(String[] args) throws Exception {
    // The client's threads would keep a failed process alive.
    Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
      failure.printStackTrace();
      System.exit(1);
    });
    if (args[1].equals("produce")) produce(args);
    else consume(args);
  }

  static void produce(String[] args) throws Exception {
    DefaultMQProducer producer = new DefaultMQProducer("tests");
    producer.setNamesrvAddr(args[0]);
    producer.setMqClientApiTimeout(30_000);
    producer.setSendMsgTimeout(20_000);
    producer.setCompressType(CompressionType.of(args[3]));
    producer.start();
    for (int i = 0; i < Integer.parseInt(args[4]); i++) {
      String key = "order-" + i;
      byte[] body = (args[3] + " " + i + " " + "é".repeat(Integer.parseInt(args[5]) / 2)).getBytes(StandardCharsets.UTF_8);
      Message message = new Message(args[2], i % 2 == 0 ? "even" : "odd", key, body);
      SendResult sent = producer.send(message, new SelectMessageQueueByHash(), key);
      System.out.println(key + " " + sent.getMessageQueue().getQueueId() + " " + sent.getMsgId() + " " + sent.getOffsetMsgId());
    }
    producer.shutdown();
  }

  static void consume(String[] args) throws Exception {
    DefaultMQPushConsumer consumer = new DefaultMQPushConsumer(args[3]);
    consumer.setNamesrvAddr(args[0]);
    consumer.setMqClientApiTimeout(30_000);
    consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
    consumer.setPersistConsumerOffsetInterval(1000);
    consumer.setHeartbeatBrokerInterval(1000);
    consumer.setPollNameServerInterval(1000);
    consumer.subscribe(args[2], "*");
    if (args[1].equals("ordered")) {
      consumer.registerMessageListener((MessageListenerOrderly) (messages, context) ->
          handle(messages.get(0), args[4]) ? ConsumeOrderlyStatus.SUCCESS : ConsumeOrderlyStatus.SUSPEND_CURRENT_QUEUE_A_MOMENT);
    } else {
      consumer.registerMessageListener((MessageListenerConcurrently) (messages, context) -> {
        // Straight to the dead letters, with no retry.
        context.setDelayLevelWhenNextConsume(-1);
        return handle(messages.get(0), args[4]) ? ConsumeConcurrentlyStatus.CONSUME_SUCCESS : ConsumeConcurrentlyStatus.RECONSUME_LATER;
      });
    }
    consumer.start();
    Runtime.getRuntime().addShutdownHook(new Thread(consumer::shutdown));
    System.out.println("started");
  }

  static boolean handle(MessageExt message, String poison) {
    String body = new String(message.getBody(), StandardCharsets.UTF_8);
    if (body.equals(poison)) return false;
    System.out.println(message.getTopic() + " " + body);
    return true;
  }
}
