package integrity

// pool keeps the memory of hypotheses that have ended, so that making one seldom allocates.
type pool struct{ spare []*hypothesis }

// fill adds enough spare hypotheses, each with the room that one has, for a false alarm and its checkpoints.
func (p *pool) fill(like *hypothesis) {
	for range 5 * maxHypotheses {
		h := new(hypothesis)
		h.copyFrom(like)
		p.put(h)
	}
}

// take returns a copy of a hypothesis.
func (p *pool) take(of *hypothesis) *hypothesis {
	if len(p.spare) == 0 {
		p.put(new(hypothesis))
	}
	h := p.spare[len(p.spare)-1]
	p.spare = p.spare[:len(p.spare)-1]
	h.copyFrom(of)
	return h
}

func (p *pool) put(h *hypothesis) { p.spare = append(p.spare, h) }
