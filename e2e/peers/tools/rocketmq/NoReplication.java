/** RocketMQ's own service listens on every interface, whatever bindAddress says. This one opens no port. */
public class NoReplication extends org.apache.rocketmq.store.ha.DefaultHAService {
  @Override
  public void start() {}

  @Override
  public void shutdown() {}
}
