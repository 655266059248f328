package table_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"landmark_ekf/internal/table"
)

var columns = []table.Column{
	{Name: "id", Aliases: []string{"name"}},
	{Name: "x", Unit: "m"},
	{Name: "yaw", Unit: "rad", Optional: true},
}

type opener func(string, string, ...table.Column) (*table.Table, error)

// read returns each row as id=x, joined by spaces.
func read(open opener, text string) (string, error) {
	text, err := table.ReadText(strings.NewReader(text), table.Limit{Bytes: 16 << 20})
	if err != nil {
		return "", fmt.Errorf("f.csv: %w", err)
	}
	rows, err := open(text, "f.csv", columns...)
	if err != nil {
		return "", err
	}
	var got []string
	for rows.Next() {
		x, err := rows.Number(1)
		if err != nil {
			return "", err
		}
		if math.IsNaN(x) || math.IsInf(x, 0) {
			panic("a number is not finite")
		}
		got = append(got, fmt.Sprintf("%s=%.10g", rows.Text(0), x))
	}
	return strings.Join(got, " "), rows.Err()
}

func utf16(text string) string {
	wide := "\xff\xfe"
	for _, r := range text {
		wide += string(r) + "\x00"
	}
	return wide
}

var sameTable = map[string]string{
	"plain":              "id,x\na,1.5\nb,-2\n",
	"no last line end":   "id,x\na,1.5\nb,-2",
	"Windows":            "\ufeffid,x\r\na,1.5\r\nb,-2\r\n",
	"old Mac":            "id,x\ra,1.5\rb,-2\r",
	"UTF-16 with tabs":   utf16("id\tx\r\na\t1.5\r\nb\t-2\r\n"),
	"decimal commas":     "sep=;\nid;x\na;1,5\nb;-2\n",
	"quoted commas":      `"id","x"` + "\n" + `"a","1,5"` + "\n" + `"b","−2"`,
	"aligned":            "id    x\n a\t 1.5 \n b   -2\n",
	"padded":             " ID , X \n a , 1.5 \n b , -2 \n",
	"title and gaps":     "Hall 3, north\n\nid,x,,\n,,,\na,1.5,,\n\n# moved\nb,-2\n",
	"other columns":      "note,x,x_error,name\n\"two\nlines\",1.5,9,a\n,-2,9,b\n",
	"empty cell by tabs": "note\tid\tx\n\ta\t1.5\n\tb\t-2\n",
	"name over alias":    "name,id,x\nq,a,1.5\nr,b,-2\n",
	"millimetres":        "id,x (mm)\na,1500\nb,-2000\n",
	"unit as a suffix":   "id,x_cm\na,150\nb,-200\n",
	"NumPy":              "# id x\na 1.500000e+00\nb -2.000000e+00\n",
	"comment above":      "# x,id\nid,x\na,1.5\nb,-2\n",
	"joined files":       "id,x\na,1.5\nid,x\nb,-2\n",
}

func TestEveryWayOfSavingGivesTheSameRows(t *testing.T) {
	for name, text := range sameTable {
		if got, err := read(table.Open, text); got != "a=1.5 b=-2" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestOtherNumbersDecideWhatAMarkMeans(t *testing.T) {
	for text, want := range map[string]string{
		"id;x\na;1,234\n":                    "a=1.234",
		"id;x\na;1.234\n":                    "a=1.234",
		"id\tx\na\t1,234\nb\t0,5\n":          "a=1.234 b=0.5",
		"id;x\na;1.234,5\nb;1 234,5\n":       "a=1234.5 b=1234.5",
		"id,x\na,\"5,412,345.5\"\nb,1.234\n": "a=5412345.5 b=1.234",
	} {
		if got, err := read(table.Open, text); got != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                          "f.csv: no header: the file is empty",
		"a,1.5\n":                   "line 1 names no column id, x",
		"title\nid,y\na,1\n":        "line 2 names no column x",
		"id,x,x\na,1,2\n":           "two columns are named x",
		"id,x (px)\na,1\n":          `the unit of column "x (px)" is not known`,
		"title\nid,x\n\na,1,5\n":    "f.csv:4: 3 values where the table has 2 columns",
		"id,x\na,\n":                "f.csv:2: x is missing",
		"id,x\na,NaN\n":             `f.csv:2: x is "NaN", which is not a number`,
		"id,x\na,1e999\n":           "not a number",
		"id,x\na,\"1\nb,2\n":        "f.csv:2: extraneous or missing \"",
		"id\tx\na\t1,234\n":         "f.csv:2: x is 1,234, which may mean 1.234 or 1234",
		"id;x\na;1.234\nb;0,5\n":    "f.csv:2: x is 1.234, which may mean 1.234 or 1234",
		"PK\x03\x04\x00\x00id,x\n":  "not a text file",
		strings.Repeat("a,", 1<<20): "no header",
	} {
		if _, err := read(table.Open, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestHeadlessRows(t *testing.T) {
	const text = "# stamp x yaw\n1 1.5 0\n2 -2 0\n"
	if _, err := read(table.Open, text); !errors.Is(err, table.ErrNoHeader) {
		t.Errorf("Open: %v", err)
	}
	if got, err := read(table.OpenHeadless, text); got != "1=1.5 2=-2" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := read(table.OpenHeadless, "1 2\n1 2 3\n"); err == nil {
		t.Error("a short first row was passed over")
	}
}

func FuzzTable(f *testing.F) {
	for _, text := range sameTable {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, open := range []opener{table.Open, table.OpenHeadless} {
			if _, err := read(open, text); err != nil && !strings.HasPrefix(err.Error(), "f.csv:") {
				t.Errorf("the error does not name the file: %v", err)
			}
		}
	})
}
