import java.io.File;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.ICounter;
import org.jacoco.core.tools.ExecFileLoader;

/** Prints how much of each method JaCoCo saw run, given its file and a folder of classes. */
public class Coverage {
    public static void main(String[] args) throws Exception {
        var recorded = new ExecFileLoader();
        recorded.load(new File(args[0]));
        var coverage = new CoverageBuilder();
        new Analyzer(recorded.getExecutionDataStore(), coverage).analyzeAll(new File(args[1]));
        for (var covered : coverage.getClasses()) {
            for (var method : covered.getMethods()) {
                ICounter counter = method.getInstructionCounter();
                System.out.println(method.getName() + ": " + counter.getCoveredCount() + " of " + counter.getTotalCount());
            }
        }
        if (recorded.getExecutionDataStore().getContents().isEmpty()) {
            throw new AssertionError("nothing was recorded");
        }
    }
}
