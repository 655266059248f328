package tune

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"landmark_ekf/internal/params"
	"landmark_ekf/internal/replay"
)

// Summarize gives the tests, before and after, and the changes.
func (r *Result) Summarize(w io.Writer) {
	r.writeTests(w)
	if len(r.Changes) == 0 {
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nparameter\twas\tis")
	for _, c := range r.Changes {
		fmt.Fprintf(table, "%s\t%s\t%s%s\n", c.Name, quantity(r.given, c), quantity(r.Set, c), c.remark())
	}
	table.Flush()
}

func (r *Result) writeTests(w io.Writer) {
	fmt.Fprintf(w, "%s recorded, %s of it at rest. On data that was not fitted:\n\n", replay.Length(r.Duration), replay.Length(r.Rest))
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "sensor\ttest\tsamples\tbefore\tafter\tinside the 95 % bound\tverdict")
	for _, test := range r.Tests {
		inside, verdict := "", "no better"
		if test.Inside != nil {
			inside = fmt.Sprintf("%.0f %%, then %.0f %%", 100*test.Inside[0], 100*test.Inside[1])
		}
		if change := test.After/test.Before - 1; test.Kept && change < 0 {
			verdict = fmt.Sprintf("%.0f %% better", -100*change)
		} else if test.Kept {
			verdict = "kept, for a truer bound or for another sensor"
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%.3g %s\t%.3g %s\t%s\t%s\n",
			test.Sensor, test.What, test.Samples, test.Before, test.Unit, test.After, test.Unit, inside, verdict)
	}
	table.Flush()
	if len(r.Changes) == 0 {
		fmt.Fprintln(w, "\nNothing was changed: what was learnt is no better than the parameters given.")
	} else if !slices.ContainsFunc(r.Changes, func(c Change) bool { return c.Sigma == 0 }) {
		fmt.Fprintln(w, "\nThe noise levels are left as given: no others tested better.")
	}
}

func quantity(set *params.Set, c Change) string {
	p, _ := set.Get(c.Name)
	text := p.Value.YAML()
	if c.Sigma > 0 {
		doubt, _ := set.Get(c.Name + params.SigmaSuffix)
		text += " ± " + doubt.Value.YAML()
	}
	return strings.TrimSpace(text + " " + p.Unit)
}

func (c Change) remark() string {
	if c.AtRest {
		return " (measured at rest)"
	}
	return ""
}

// Write writes the parameters that were given, with the changes, as a file that will lie in folder. The title heads it.
func (r *Result) Write(w io.Writer, folder, title string) error {
	var header strings.Builder
	fmt.Fprintf(&header, "%s\n\n", title)
	r.writeTests(&header)
	notes := map[string]string{}
	for _, c := range r.Changes {
		notes[c.Name] = "tuned" + c.remark() + "; was " + quantity(r.given, c)
	}
	return r.Set.Write(w, params.File{Header: header.String(), Folder: folder, Notes: notes})
}
