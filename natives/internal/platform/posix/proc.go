package posix

import (
	"os"
	"strconv"
	"strings"
	"time"
)

// Tick is the unit of the times in /proc. It is the same on every Linux.
const Tick = 10 * time.Millisecond

// ProcValues returns the numbers on the line that starts with a label, in a file of /proc.
func ProcValues(file, label string) (values []int64) {
	content, _ := os.ReadFile(file)
	for line := range strings.Lines(string(content)) {
		if fields := strings.Fields(line); len(fields) > 0 && fields[0] == label {
			for _, field := range fields[1:] {
				if n, err := strconv.ParseInt(field, 10, 64); err == nil {
					values = append(values, n)
				}
			}
		}
	}
	return values
}

// ProcValue returns the first of ProcValues, or 0.
func ProcValue(file, label string) int64 { return append(ProcValues(file, label), 0)[0] }
