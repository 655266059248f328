// Package trials holds the estimator, at its defaults, to what it promises, in seeded simulations. It has only tests.
// Run them with -v to see each figure.
package trials
