import java.io.File;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.IClassCoverage;
import org.jacoco.core.analysis.ICounter;
import org.jacoco.core.analysis.ILine;
import org.jacoco.core.tools.ExecFileLoader;

public class Report {
    static String show(ICounter counter) { return counter.getCoveredCount() + "/" + counter.getTotalCount(); }

    public static void main(String[] args) throws Exception {
        ExecFileLoader data = new ExecFileLoader();
        data.load(new File(args[0]));
        CoverageBuilder coverage = new CoverageBuilder();
        new Analyzer(data.getExecutionDataStore(), coverage).analyzeAll(new File(args[1]));
        List<IClassCoverage> classes = new ArrayList<>(coverage.getClasses());
        classes.sort(Comparator.comparing(IClassCoverage::getName));
        for (IClassCoverage c : classes) {
            if (c.getLineCounter().getCoveredCount() == 0 && c.getLineCounter().getTotalCount() > 0) {
                throw new AssertionError(c.getName() + " was not measured");
            }
            for (int number = c.getFirstLine(); number <= c.getLastLine(); number++) {
                ILine line = c.getLine(number);
                if (line.getStatus() == ICounter.EMPTY) continue;
                System.out.println(c.getName() + ":" + number + " instructions " + show(line.getInstructionCounter())
                        + " branches " + show(line.getBranchCounter()));
            }
        }
    }
}
