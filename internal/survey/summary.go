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
	fmt.Fprintln(w, r.bend())
	for _, moved := range [...]bool{true, false} {
		var ids []string
		for _, o := range r.LeftOut {
			if o.Moved == moved {
				ids = append(ids, o.ID)
			}
		}
		if len(ids) > maxListed {
			ids = append(ids[:maxListed], fmt.Sprintf("and %d more", len(ids)-maxListed))
		}
		if len(ids) > 0 {
			fmt.Fprintf(w, "Left out, as %s: %s.\n", reason(moved), strings.Join(ids, ", "))
		}
	}
	for _, note := range r.Notes {
		fmt.Fprintln(w, note)
	}
	slices.SortStableFunc(seen, func(a, b localization.Surveyed) int {
		return cmp.Or(cmp.Compare(r.moved(b), r.moved(a)), cmp.Compare(b.Sigma, a.Sigma))
	})
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nid\tx (m)\ty (m)\tsigma (m)\tsightings")
	for _, l := range seen[:min(len(seen), maxListed)] {
		sigma := "as given"
		if l.Added || r.moved(l) > 0 {
			sigma = fmt.Sprintf("%.3f", l.Sigma)
		}
		fmt.Fprintln(table, strings.TrimSuffix(fmt.Sprintf("%s\t%.3f\t%.3f\t%s\t%d\t%s", l.ID, l.X, l.Y, sigma, l.Sightings, r.remark(l)), "\t"))
	}
	table.Flush()
	if len(seen) > maxListed {
		fmt.Fprintf(w, "and %d more\n", len(seen)-maxListed)
	}
}

func (r *Result) bend() string {
	text := fmt.Sprintf("Each sigma holds among a landmark's neighbours. The whole map may be bent by up to %.2g m (one sigma).", r.Bend)
	if !r.Scaled {
		text += "\nIts scale is that of the robot's own sensors, which may be some percent off. To fix it, give a landmark_map with three measured landmarks."
	}
	return text
}

func reason(moved bool) string {
	if moved {
		return "seen in several places"
	}
	return "seen too little"
}

func (r *Result) remark(l localization.Surveyed) string {
	switch {
	case l.Corrected && r.moved(l) == 0:
		return "yaw corrected"
	case l.Corrected:
		return fmt.Sprintf("corrected by %.2f m", r.moved(l))
	case l.Added && r.given != nil:
		return "added"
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
