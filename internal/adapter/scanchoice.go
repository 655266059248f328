package adapter

import "landmark_ekf/localization"

// scanChoice decides whether a site's landmarks are its reflectors or its poles. Where there are reflectors, other narrow
// things are clutter. But a few bright things may be number plates among poles, so the map has the last word.
type scanChoice struct {
	scans, withReflectors float64 // recent scans, and the share of them that had a reflector

	triesPoles       bool    // although there are reflectors
	doubt            float64 // in the present choice: at 1, the other is tried
	matches          int     // scans with a match, since the choice was made
	matched, refused bool    // the estimator has done so with a sighting since the last scan
}

func (c *scanChoice) hear(verdict localization.Verdict) {
	c.matched = c.matched || verdict == localization.Used
	c.refused = c.refused || verdict == localization.Unmatched
}

// wantsPoles takes the number of reflectors in a scan.
func (c *scanChoice) wantsPoles(reflectors int, hasMap bool) bool {
	const (
		memory, leastShare = 2000, 0.1
		plenty             = 3 // reflectors
		// In scans. A search for the pose is given much longer than a known pose needs to show that nothing fits.
		untilSure, whileRefused, whileSearching = 20, 3, 150
	)
	c.scans = min(c.scans+1, memory)
	c.withReflectors += (float64(min(reflectors, 1)) - c.withReflectors) / c.scans
	switch {
	case !hasMap || c.matches >= untilSure || c.withReflectors < leastShare:
	case c.matched:
		c.matches, c.doubt = c.matches+1, 0
	case c.refused:
		c.doubt += 1.0 / whileRefused
	case reflectors > 0 && reflectors < plenty || c.triesPoles:
		c.doubt += 1.0 / whileSearching
	}
	if c.matched, c.refused = false, false; c.doubt >= 1 {
		c.triesPoles, c.doubt, c.matches = !c.triesPoles, 0, 0
	}
	return c.triesPoles || c.withReflectors < leastShare && reflectors < plenty
}
