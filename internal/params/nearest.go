package params

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that is spelled most like the word, or "" if there are none.
func Nearest(word string, candidates []string) string {
	nearest, _ := nearestBy(candidates, func(candidate string) int { return editDistance(word, candidate) })
	return nearest
}

func nearestBy(candidates []string, distance func(string) int) (nearest string, least int) {
	for _, candidate := range candidates {
		if d := distance(candidate); nearest == "" || d < least {
			nearest, least = candidate, d
		}
	}
	return nearest, least
}

// nearestName also finds a name that is right but nested at the wrong depth.
func nearestName(name string, candidates []string) (nearest string, distance int) {
	leaf := func(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }
	const misplaced = 3
	return nearestBy(candidates, func(candidate string) int {
		whole := editDistance(name, candidate)
		if whole > misplaced && leaf(name) == leaf(candidate) {
			return misplaced + whole/16
		}
		return whole
	})
}

// editDistance is the Levenshtein distance, whatever the case.
func editDistance(a, b string) int {
	const longest = 100 // bytes of a, which comes from the user and may be of any length
	return levenshtein.ComputeDistance(strings.ToLower(a[:min(len(a), longest)]), strings.ToLower(b))
}
