package noise

import "landmark_ekf/localization/internal/num"

// Pair is two components that add up to one noise, such as a fixed error and one that grows with range.
type Pair [2]ID

// Sum is a variance made of a pair of components and a fixed part.
type Sum struct {
	Variance float64
	IDs      Pair
	Parts    [2]float64 // of Variance, from each component
}

// Include adds a pair of components to a sum, each times its coefficient.
func (c *Components) Include(s *Sum, pair *Pair, first, second float64) {
	first, second = first*c.list[pair[0]].variance, second*c.list[pair[1]].variance
	s.Variance += first + second
	s.IDs[0], s.IDs[1], s.Parts[0], s.Parts[1] = pair[0], pair[1], first, second
}

// Sum returns the noise of a pair of components, each times its coefficient.
func (c *Components) Sum(pair Pair, first, second float64) (s Sum) {
	c.Include(&s, &pair, first, second)
	return s
}

// Learn shares evidence about a noise among its components.
func (c *Components) Learn(s *Sum, e Evidence) {
	for i, part := range s.Parts {
		if part > 0 {
			c.Score(s.IDs[i], part/s.Variance, e)
		}
	}
}

// LearnAboveParameter is Learn, but only for components that stand above their parameters.
func (c *Components) LearnAboveParameter(s *Sum, e Evidence) {
	raised := *s
	for i, id := range s.IDs {
		if c.list[id].variance <= num.Square(c.list[id].parameter) {
			raised.Parts[i] = 0
		}
	}
	c.Learn(&raised, e)
}
