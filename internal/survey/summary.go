package survey

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"landmark_ekf/localization"
)

// maxListed bounds the landmarks in the summary. The map has them all.
const maxListed = 30

// Summarize tells what was placed, and how surely: the corrected landmarks first, then the least sure.
func (r *Result) Summarize(w io.Writer) {
	seen := slices.DeleteFunc(slices.Clone(r.Landmarks), func(l localization.Surveyed) bool { return l.Sightings == 0 })
	added, corrected := 0, 0
	for _, l := range seen {
		if l.Corrected {
			corrected++
		} else if l.Added {
			added++
		}
	}
	fmt.Fprintf(w, "%d landmarks. The frame is %s.\n", len(r.Landmarks), r.Frame)
	if r.given != nil {
		fmt.Fprintf(w, "Against the given map: %d added, %d corrected, %d confirmed, %d not seen and kept.\n",
			added, corrected, len(seen)-added-corrected, len(r.Landmarks)-len(seen))
	}
	if len(r.LeftOut) > 0 {
		fmt.Fprintf(w, "Left out, because they moved or were seen too little: %d ids, such as %s.\n",
			len(r.LeftOut), strings.Join(r.LeftOut[:min(len(r.LeftOut), maxListed)], ", "))
	}
	if r.Runs > 1 {
		fmt.Fprintf(w, "The bag's clock restarts. Only the longest of its %d runs was surveyed.\n", r.Runs)
	}
	slices.SortStableFunc(seen, func(a, b localization.Surveyed) int {
		return cmp.Or(cmp.Compare(r.moved(b), r.moved(a)), cmp.Compare(b.Sigma, a.Sigma))
	})
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nid\tx (m)\ty (m)\tsigma (m)\tsightings")
	for _, l := range seen[:min(len(seen), maxListed)] {
		sigma := "as given"
		if l.Added || l.Corrected {
			sigma = fmt.Sprintf("%.3f", l.Sigma)
		}
		fmt.Fprintf(table, "%s\t%.3f\t%.3f\t%s\t%d%s\n", l.ID, l.X, l.Y, sigma, l.Sightings, r.remark(l))
	}
	table.Flush()
	if len(seen) > maxListed {
		fmt.Fprintf(w, "and %d more\n", len(seen)-maxListed)
	}
}

func (r *Result) remark(l localization.Surveyed) string {
	switch {
	case l.Corrected:
		return fmt.Sprintf("\tcorrected by %.2f m", r.moved(l))
	case l.Added && r.given != nil:
		return "\tadded"
	}
	return ""
}

// moved is how far a landmark was corrected, in m.
func (r *Result) moved(l localization.Surveyed) float64 {
	if !l.Corrected {
		return 0
	}
	index, _ := r.given.Find(l.ID)
	was := r.given.Landmarks()[index]
	return math.Hypot(l.X-was.X, l.Y-was.Y)
}
