import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.*;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.*;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.*;

/**
 * Many of RocketMQ's own clients in one process, for the drills. It takes a command a line, after a number
 * that it prints back when it is done:
 *
 * <p>send TOPIC BODY…; consume ID GROUP TOPIC ordered|concurrent; behave ID HUNG MS_EACH; stop ID
 */
public class DrillClient {
  static class Consumer {
    DefaultMQPushConsumer client;
    volatile boolean hung, stopped;
    volatile long msEach;

    synchronized boolean handle(MessageExt message) {
      try {
        while (hung && !stopped) Thread.sleep(500);
        Thread.sleep(msEach);
      } catch (InterruptedException interrupted) {
        return false;
      }
      return !new String(message.getBody(), StandardCharsets.UTF_8).equals("poison");
    }
  }

  static final Map<String, Consumer> consumers = new ConcurrentHashMap<>();
  static final DefaultMQProducer producer = new DefaultMQProducer("drills");

  public static void main(String[] args) throws Exception {
    producer.setNamesrvAddr(args[0]);
    producer.setMqClientApiTimeout(30_000);
    producer.start();
    ExecutorService pool = Executors.newCachedThreadPool();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      String[] words = line.split(" ");
      pool.execute(() -> {
        try {
          run(args[0], words);
          System.out.println(words[0]);
        } catch (Exception failure) {
          System.out.println(words[0] + " " + failure.getClass().getName());
        }
      });
    }
    System.exit(0);
  }

  static void run(String nameServer, String[] words) throws Exception {
    if (words[1].equals("send")) {
      for (int i = 3; i < words.length; i++) producer.send(new Message(words[2], words[i].getBytes(StandardCharsets.UTF_8)));
      return;
    }
    Consumer consumer = consumers.computeIfAbsent(words[2], id -> new Consumer());
    if (words[1].equals("behave")) {
      consumer.hung = Boolean.parseBoolean(words[3]);
      consumer.msEach = Long.parseLong(words[4]);
    } else if (words[1].equals("stop")) {
      consumer.stopped = true;
      consumer.client.shutdown();
    } else start(consumer, nameServer, words[2], words[3], words[4], words[5].equals("ordered"));
  }

  static void start(Consumer consumer, String nameServer, String id, String group, String topic, boolean ordered) throws Exception {
    DefaultMQPushConsumer client = consumer.client = new DefaultMQPushConsumer(group);
    client.setNamesrvAddr(nameServer);
    client.setMqClientApiTimeout(30_000);
    client.setInstanceName("drill" + id);
    client.setConsumeThreadMin(1);
    client.setConsumeThreadMax(1);
    client.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
    client.subscribe(topic, "*");
    if (ordered) {
      client.registerMessageListener((MessageListenerOrderly) (messages, context) ->
          consumer.handle(messages.get(0)) ? ConsumeOrderlyStatus.SUCCESS : ConsumeOrderlyStatus.SUSPEND_CURRENT_QUEUE_A_MOMENT);
    } else {
      client.registerMessageListener((MessageListenerConcurrently) (messages, context) -> {
        context.setDelayLevelWhenNextConsume(-1);
        return consumer.handle(messages.get(0)) ? ConsumeConcurrentlyStatus.CONSUME_SUCCESS : ConsumeConcurrentlyStatus.RECONSUME_LATER;
      });
    }
    client.start();
    // Left alone, a new client may wait 20 seconds for its queues, and a drill counts on it from now.
    var inner = client.getDefaultMQPushConsumerImpl();
    while (!inner.getRebalanceImpl().getProcessQueueTable().keySet().containsAll(client.fetchSubscribeMessageQueues(topic))) {
      Thread.sleep(200);
      inner.getmQClientFactory().sendHeartbeatToAllBrokerWithLock();
      inner.getmQClientFactory().rebalanceImmediately();
    }
  }
}
