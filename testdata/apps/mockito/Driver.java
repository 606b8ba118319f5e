import static org.mockito.Mockito.anyInt;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.mockingDetails;
import static org.mockito.Mockito.spy;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicInteger;

public class Driver {
    public static final class Account {
        private int balance = 10;

        public int balance() { return balance; }

        public int withInterest(int percent) { return balance() * (100 + percent) / 100; }
    }

    static long total(Account account, int times) {
        long sum = 0;
        for (int i = 0; i < times; i++) sum += account.balance();
        return sum;
    }

    public static void main(String[] args) {
        Account real = new Account();
        for (int i = 0; i < 200; i++) total(real, 10_000); // so that the getter is inlined

        Account mocked = mock(Account.class);
        when(mocked.balance()).thenReturn(7);
        when(mocked.withInterest(anyInt())).thenAnswer(call -> call.<Integer>getArgument(0) * 2);
        System.out.println(total(mocked, 3) + " " + mocked.withInterest(4) + " " + total(real, 1_000_000));
        verify(mocked, times(3)).balance();
        try {
            verify(mocked).withInterest(5);
        } catch (AssertionError e) {
            System.out.println(e.getClass().getSimpleName());
        }

        Account spied = spy(new Account());
        doReturn(200).when(spied).balance();
        System.out.println(spied.withInterest(50) + " " + mockingDetails(spied).getInvocations().size());

        StringJoiner joiner = mock(StringJoiner.class);
        when(joiner.length()).thenThrow(new IllegalStateException("stubbed"));
        try {
            joiner.length();
        } catch (IllegalStateException e) {
            System.out.println(e.getMessage() + " " + new StringJoiner(",").add("a").add("b"));
        }

        AtomicInteger counter = spy(new AtomicInteger(1));
        doReturn(100).when(counter).get(); // a final method
        System.out.println(counter.incrementAndGet() + " " + counter.get() + " " + new AtomicInteger(3).get());
    }
}
