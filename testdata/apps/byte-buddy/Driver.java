import static net.bytebuddy.matcher.ElementMatchers.named;
import static net.bytebuddy.matcher.ElementMatchers.none;

import java.lang.instrument.Instrumentation;
import java.util.BitSet;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.agent.ByteBuddyAgent;
import net.bytebuddy.agent.builder.AgentBuilder;
import net.bytebuddy.agent.builder.ResettableClassFileTransformer;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.dynamic.loading.ClassReloadingStrategy;
import net.bytebuddy.implementation.FixedValue;

public class Driver {
    public static class Greeter {
        public static String greet() { return "hello"; }
    }

    public static class Later {
        public int twice(int n) { return 2 * n; }
    }

    public static class Marked {
        @Advice.OnMethodExit
        static void exit(@Advice.Return(readOnly = false) int result) {
            if (result == 4242) result = -1;
        }
    }

    static ResettableClassFileTransformer mark(Instrumentation tool, String type, String method) {
        return new AgentBuilder.Default()
                .disableClassFormatChanges()
                .with(AgentBuilder.RedefinitionStrategy.RETRANSFORMATION)
                .with(AgentBuilder.RedefinitionStrategy.Listener.ErrorEscalating.FAIL_FAST)
                .with(AgentBuilder.Listener.StreamWriting.toSystemOut().withErrorsOnly())
                .ignore(none())
                .type(named(type))
                .transform((builder, described, loader, module, domain) ->
                        builder.visit(Advice.to(Marked.class).on(named(method))))
                .installOn(tool);
    }

    static long lengths(BitSet bits) {
        long sum = 0;
        for (int i = 0; i < 300_000; i++) sum += bits.length();
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Instrumentation tool = ByteBuddyAgent.install();

        System.out.println(Greeter.greet());
        ClassReloadingStrategy reloading = ClassReloadingStrategy.fromInstalledAgent();
        new ByteBuddy().redefine(Greeter.class).method(named("greet")).intercept(FixedValue.value("goodbye"))
                .make().load(Driver.class.getClassLoader(), reloading);
        System.out.println(Greeter.greet());
        reloading.reset(Greeter.class);
        System.out.println(Greeter.greet());

        mark(tool, "Driver$Later", "twice");
        System.out.println(new Later().twice(2121) + " " + new Later().twice(4));

        BitSet bits = new BitSet();
        bits.set(4241);
        System.out.println(lengths(bits));
        ResettableClassFileTransformer marker = mark(tool, "java.util.BitSet", "length");
        System.out.println(lengths(bits));
        marker.reset(tool, AgentBuilder.RedefinitionStrategy.RETRANSFORMATION);
        System.out.println(lengths(bits));

        System.out.println(Integer.reverseBytes(0x92100000));
        mark(tool, "java.lang.Integer", "reverseBytes");
        System.out.println(Integer.reverseBytes(0x92100000));
    }
}
