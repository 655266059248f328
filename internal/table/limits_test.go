package table_test

import (
	"strings"
	"testing"
	"testing/iotest"

	"landmark_ekf/internal/table"
)

func TestTextPastTheLimitIsRefused(t *testing.T) {
	limit, text := table.Limit{Bytes: 1 << 20, Remedy: "cut it"}, strings.Repeat("a", 1<<20)
	if _, err := table.ReadText(strings.NewReader(text), limit); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := table.ReadText(strings.NewReader(text+"a"), limit); err == nil || !strings.Contains(err.Error(), "limit of 1 MB; cut it") {
		t.Errorf("got %v", err)
	}
}

func TestALineEndMaySpanTwoReads(t *testing.T) {
	got, err := table.ReadText(iotest.OneByteReader(strings.NewReader("abcd\r\ne\r\r\nf\r\rg\r")), table.Limit{Bytes: 99})
	if want := "abcd\ne\nf\n\ng\n"; got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOnlyARowPastTheLimitIsRefused(t *testing.T) {
	const top = "id,x\na,1\n\n"
	longest := "b,2" + strings.Repeat(",", 1<<20-4) + "\n"
	if got, err := read(table.Open, top+strings.Repeat("# a note\n\n", 1<<17)+longest+"c,3"); got != "a=1 b=2 c=3" || err != nil {
		t.Errorf("at the limit: got %q, %v", got, err)
	}
	for _, row := range []string{"b" + longest, strings.Repeat("\"\n\",", 1<<19), "b,\"2\n" + strings.Repeat("c,3\n", 1<<19)} {
		if _, err := read(table.Open, top+row); err == nil || !strings.Contains(err.Error(), "f.csv:4: the row is longer than the limit of 1 MB") {
			t.Errorf("%.20q: got %v", row, err)
		}
	}
}
