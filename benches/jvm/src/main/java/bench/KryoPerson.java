package bench;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.util.ArrayList;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** A round trip of the person set through Kryo: classes registered, no references, buffers reused. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(value = 1, jvmArgs = "-XX:+UseParallelGC")
@Warmup(iterations = 10, time = 1)
@Measurement(iterations = 11, time = 1)
public class KryoPerson {
  private static final int RECORDS = 10_000;

  private final Random random = new Random(1);
  private final Person[] people = new Person[RECORDS];
  private final Kryo kryo = new Kryo();
  private final Output output = new Output(1024);
  private final Input input = new Input();

  public static final class Student {
    String name;
  }

  public static final class Person {
    int age;
    Student student;
    ArrayList<String> list;
    ArrayList<String> linked;
  }

  @Setup
  public void prepare() {
    kryo.setReferences(false);
    kryo.register(Student.class);
    kryo.register(Person.class);
    kryo.register(ArrayList.class);
    for (int index = 0; index < RECORDS; index++) {
      Person person = new Person();
      person.age = random.nextInt(1, 91);
      person.student = new Student();
      person.student.name = letters(3, 12);
      person.list = words();
      person.linked = words();
      people[index] = person;
    }
  }

  @Benchmark
  @OperationsPerInvocation(RECORDS)
  public void roundTrip(Blackhole sink) {
    for (Person person : people) {
      output.reset();
      kryo.writeObject(output, person);
      input.setBuffer(output.getBuffer(), 0, output.position());
      sink.consume(kryo.readObject(input, Person.class));
    }
  }

  private ArrayList<String> words() {
    ArrayList<String> words = new ArrayList<>();
    for (int left = random.nextInt(5); left > 0; left--) {
      words.add(letters(2, 10));
    }
    return words;
  }

  private String letters(int fewest, int most) {
    int[] letters = random.ints(random.nextInt(fewest, most + 1), 'a', 'z' + 1).toArray();
    return new String(letters, 0, letters.length);
  }
}
