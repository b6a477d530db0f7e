package bench;

import org.apache.fory.Fory;
import org.apache.fory.logging.LoggerFactory;

/** Its fastest mode: Java only, one version of each class, generated code, no references, and one thread. */
final class ForyPeer implements Peer {
  private final Fory fory;

  ForyPeer() {
    LoggerFactory.disableLogging();
    fory = Fory.builder()
        .withXlang(false)
        .withCompatible(false)
        .withRefTracking(false)
        .withCodegen(true)
        .withAsyncCompilation(false)
        .requireClassRegistration(true)
        .build();
    Plain.CLASSES.forEach(fory::register);
  }

  @Override
  public Object convert(Object record) {
    return Plain.of(record);
  }

  @Override
  public byte[] encode(Object value) {
    return fory.serialize(value);
  }

  @Override
  public Object decode(byte[] message) {
    return fory.deserialize(message);
  }
}
