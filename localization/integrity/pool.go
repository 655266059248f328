package integrity

// pool keeps the memory of hypotheses that have ended, so that making one allocates only while the filter is still growing.
type pool struct {
	spare []*hypothesis
	size  int // the spare ones have room for a hypothesis of this size
}

// take returns a copy of a hypothesis.
func (p *pool) take(of *hypothesis) *hypothesis {
	if len(p.spare) == 0 {
		for range 3 * maxHypotheses {
			p.spare = append(p.spare, new(hypothesis))
		}
		p.size = 0
	}
	if size := of.filter.Belief.Size() + cap(of.sources); size > p.size && size < 200 { // a larger one is no robot's
		p.size = size
		for _, h := range p.spare {
			h.copyFrom(of)
		}
	}
	h := p.spare[len(p.spare)-1]
	p.spare = p.spare[:len(p.spare)-1]
	h.copyFrom(of)
	return h
}

func (p *pool) put(h *hypothesis) { p.spare = append(p.spare, h) }
