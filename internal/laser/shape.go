package laser

import "math"

// This file goes from the surface that the beams meet to the centre that a map gives.

// typicalRadius is the running median of the radii of a site's landmarks, in m. A distant one has too few beams to show its own.
type typicalRadius struct {
	median  float64
	samples float64
}

func (t *typicalRadius) value() float64 {
	const usual = 0.05 // m
	if t.samples == 0 {
		return usual
	}
	return t.median
}

// radiusOf returns the radius nearest to the typical one that a span's beams allow, and learns from a span that shows it well.
func (f *Finder) radiusOf(s span, typical *typicalRadius) float64 {
	const enoughBeams, memory = 3, 200
	count, spacing := f.count(s), f.spacing(s)
	// A cylinder's edges are farther away than its front, so it is wider than the spacing there says.
	across := func(beams float64) float64 {
		sin := math.Sin(min(beams*f.step/2, 1))
		return spacing / f.step * sin / (1 - sin)
	}
	// Choosing spans by their own count would favour those that seem too wide.
	if typical.samples == 0 && count >= enoughBeams || typical.samples > 0 && spacing < typical.median {
		t := typical
		if t.samples = min(t.samples+1, memory); t.samples == 1 {
			t.median = across(count)
		}
		t.median += min(max(across(count)-t.median, -t.median/2), t.median/2) / t.samples
	}
	return min(max(typical.value(), across(count-1)), across(count+1))
}

// profile is what a span's ranges say of its shape.
type profile struct {
	middle float64 // as an index into the scan
	rng    float64 // m: the mean
	depth  float64 // m: the mean distance from there to the centre, for a cylinder
	// The least-squares share of a cylinder's bulge that the ranges show is bulge over weight. Both are in m².
	bulge, weight float64
	extent        float64 // m from the least range to the greatest
}

// profileOf leaves out the outermost beams where it can, as they may lie partly on the background.
func (f *Finder) profileOf(s span, radius float64) (p profile) {
	p.middle = float64(f.echoes[s.first].beam+f.echoes[s.end-1].beam) / 2
	front, inner := f.echoes[(s.first+s.end)/2].rng, f.echoes[s.first:s.end]
	if len(inner) >= 5 {
		inner = inner[1 : len(inner)-1]
	}
	var products, squares float64
	least, most := front, front
	for _, e := range inner {
		angle := (float64(e.beam) - p.middle) * f.step
		aside := angle * (front + radius)
		depth := math.Sqrt(max(radius*radius-aside*aside, 0)) + aside*angle/2
		p.rng, p.depth, products, squares = p.rng+e.rng, p.depth+depth, products+depth*(e.rng-front), squares+depth*depth
		least, most = min(least, e.rng), max(most, e.rng)
	}
	n := float64(len(inner))
	p.rng, p.depth, p.extent = p.rng/n, p.depth/n, most-least
	if n < 3 { // nothing says where on the cylinder so few beams fell
		p.depth = radius * math.Pi / 4
		return p
	}
	p.bulge, p.weight = n*p.depth*(p.rng-front)-products, squares-n*p.depth*p.depth
	return p
}

// roundness learns whether a site's reflectors are cylinders or flat, from how far their middles bulge.
type roundness struct{ bulge, weight float64 }

func (r *roundness) add(p *profile) {
	const keep = 0.999
	r.bulge, r.weight = keep*r.bulge+p.bulge, keep*r.weight+p.weight
}

// share returns 1 for cylinders and 0 for flat reflectors. It is 1 while the noise hides the difference.
func (r *roundness) share(noise float64) float64 {
	prior := 4 * noise * noise
	const flatBelow, roundAbove = 0.2, 0.5 // wide beams blunt a cylinder
	return min(max(((r.bulge+prior)/(r.weight+prior)-flatBelow)/(roundAbove-flatBelow), 0), 1)
}
