import com.sun.tools.attach.VirtualMachine;

/** Loads agents into its own VM. */
public class Attacher {
    public static void main(String[] agents) throws Exception {
        VirtualMachine self = VirtualMachine.attach(Long.toString(ProcessHandle.current().pid()));
        for (String agent : agents) {
            try {
                if (agent.contains(".jar")) self.loadAgent(agent);
                else self.loadAgentLibrary(agent);
            } catch (Exception e) {
                System.out.println(e.getClass().getSimpleName());
                System.err.println(e.getMessage());
            }
        }
    }
}
