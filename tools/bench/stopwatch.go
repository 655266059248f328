package main

import (
	"slices"
	"time"
)

const rounds = 7

// timeSteps runs the same sequence of steps several times, and returns the least time that each step took.
// Whatever the steps do only now and then still counts, and what other programs do does not.
// start prepares a round and returns the function that makes step i.
func timeSteps(count int, start func() (step func(i int))) []time.Duration {
	least := leastTimes(count, start)
	overhead := slices.Min(leastTimes(100, func() func(int) { return func(int) {} }))
	for i := range least {
		least[i] = max(0, least[i]-overhead)
	}
	return least
}

func leastTimes(count int, start func() func(int)) []time.Duration {
	least := slices.Repeat([]time.Duration{time.Hour}, count)
	origin := time.Now()
	for range rounds {
		step := start()
		for i := range least {
			before := time.Since(origin)
			step(i)
			least[i] = min(least[i], time.Since(origin)-before)
		}
	}
	return least
}

func sum(times []time.Duration) (total time.Duration) {
	for _, t := range times {
		total += t
	}
	return total
}

func mean(times []time.Duration) quantity {
	return quantity{sum(times).Seconds() / float64(len(times)), "s"}
}
