// Command accuracy prints the tables of docs/accuracy.md, by replaying the recordings in a data folder.
//
//	go run ./tools/accuracy [-only REGEXP | -tune] ../shared/data
//
// Each folder in truth/ and robots/ there is a recording, and field/ holds two ROS 1 bags.
// Every run goes through the whole node and is repeatable, so the test holds the page against the same tables.
package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
)

func main() {
	only := flag.String("only", "", "print each recording's score for the variants whose name matches, in place of the tables; \"field\" gives the GNSS and end-point tables")
	tune := flag.Bool("tune", false, "tune the textbook EKF against the truth and print its settings, in place of the tables")
	flag.Parse()
	pattern, err := regexp.Compile("(?i)" + *only)
	if flag.NArg() != 1 || err != nil {
		fmt.Fprintln(os.Stderr, "usage: accuracy [-only REGEXP | -tune] DATA_FOLDER")
		os.Exit(2)
	}
	var tables []table
	switch {
	case *tune:
		tables, err = tuneTextbook(flag.Arg(0))
	case *only == "":
		tables, err = measureAll(flag.Arg(0))
	default:
		tables, err = measureSome(flag.Arg(0), pattern)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "accuracy:", err)
		os.Exit(1)
	}
	for _, t := range tables {
		fmt.Printf("## %s\n\n%s\n", t.name, t.markdown())
	}
}

func measureAll(folder string) ([]table, error) {
	results, err := runVariants(folder, withPoses, variants)
	if err != nil {
		return nil, err
	}
	robots, err := runVariants(folder, withPositions, []*variant{defaults})
	if err != nil {
		return nil, err
	}
	textbook, err := scoreTextbook(results, robots)
	if err != nil {
		return nil, err
	}
	spin, err := slipTable(folder)
	if err != nil {
		return nil, err
	}
	scans, err := scanTable(folder)
	if err != nil {
		return nil, err
	}
	field, err := fieldTables(folder)
	return append([]table{
		headlineTable(textbook), textbookTable(textbook), settingsTable(textbook),
		results.scoreTable(defaults), results.scoreTable(smoothed), results.variantTable(),
		results.searchTable(noStart), results.searchTable(wrongStart), spin, scans,
	}, field...), err
}

func measureSome(folder string, pattern *regexp.Regexp) (tables []table, err error) {
	if pattern.MatchString("field") {
		if tables, err = fieldTables(folder); err != nil {
			return nil, err
		}
	}
	if pattern.MatchString("wheel spin") {
		spin, err := slipTable(folder)
		if err != nil {
			return nil, err
		}
		tables = append(tables, spin)
	}
	var chosen []*variant
	for _, v := range variants {
		if pattern.MatchString(v.name) {
			chosen = append(chosen, v)
		}
	}
	results, err := runVariants(folder, withPoses, chosen)
	if err != nil {
		return nil, err
	}
	for _, v := range chosen {
		if v.searches {
			tables = append(tables, results.searchTable(v))
		} else {
			tables = append(tables, results.scoreTable(v))
		}
	}
	return tables, nil
}
