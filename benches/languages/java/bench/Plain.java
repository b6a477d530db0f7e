package bench;

import bench.sets.Status;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;

/**
 * The records for Kryo and Fory. Their fields have exact classes, and no sealed interface, since both like that best.
 */
public final class Plain {
  static final List<Class<?>> CLASSES = List.of(Student.class, Person.class, Shipped.class, Order.class);

  private Plain() {}

  public static final class Student {
    public String name;
  }

  public static final class Person {
    public int age;
    public Student student;
    public ArrayList<String> list;
    public ArrayList<String> linked;
  }

  public static final class Shipped {
    public String city;
    public int day;
  }

  public static final class Order {
    public long id;
    public String customer;
    public Shipped shipped;
    public String cancelled;
    public String note;
    public Integer discount;
    public HashMap<String, Integer> items;
  }

  static Object of(Object record) {
    return record instanceof bench.sets.Person person ? of(person) : of((bench.sets.Order) record);
  }

  private static Person of(bench.sets.Person record) {
    Person person = new Person();
    person.age = record.age();
    person.student = new Student();
    person.student.name = record.student().name();
    person.list = new ArrayList<>(record.list());
    person.linked = new ArrayList<>(record.linked());
    return person;
  }

  private static Order of(bench.sets.Order record) {
    Order order = new Order();
    order.id = record.id().toLong();
    order.customer = record.customer();
    if (record.status() instanceof Status.Shipped shipped) {
      order.shipped = new Shipped();
      order.shipped.city = shipped.city();
      order.shipped.day = (int) shipped.day();
    }
    order.cancelled = record.status() instanceof Status.Cancelled cancelled ? cancelled.value() : null;
    order.note = record.note().orElse(null);
    order.discount = record.discount().orElse(null);
    order.items = new HashMap<>();
    record.items().forEach((name, count) -> order.items.put(name, count.intValue()));
    return order;
  }
}
