package truth

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"landmark_ekf/internal/table"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

// maxPoses and fileLimit keep the text and the track, which are held together, within 1 GB.
const maxPoses = 5_000_000

var fileLimit = table.Limit{Bytes: 256 << 20, Remedy: "keep only the time of the run, at 10 to 50 poses a second"}

// Places in columns. The first eight are a TUM row.
const (
	columnT = iota
	columnX
	columnY
	columnZ
	columnQX
	columnQY
	columnQZ
	columnQW
	columnYaw
)

var columns = []table.Column{
	{Name: "t", Aliases: []string{"stamp", "timestamp", "time"}, Unit: "s"},
	{Name: "x", Aliases: []string{"tx", "pos_x", "position_x"}, Unit: "m"},
	{Name: "y", Aliases: []string{"ty", "pos_y", "position_y"}, Unit: "m"},
	{Name: "z", Optional: true},
	{Name: "qx", Optional: true},
	{Name: "qy", Optional: true},
	{Name: "qz", Optional: true},
	{Name: "qw", Optional: true},
	{Name: "yaw", Aliases: []string{"theta", "heading"}, Optional: true, Unit: "rad"},
}

// Read reads a table with the columns t, x, y and, if it has a heading, yaw or qx, qy, qz, qw; or a TUM trajectory.
// Rows may be in any order. A row with no position, as motion capture writes when it loses its markers, is a gap.
func Read(path string) (Track, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := table.ReadText(file, fileLimit)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return parse(text, path, maxPoses)
}

func parse(text, path string, limit int) (Track, error) {
	rows, err := openTable(text, path)
	if err != nil {
		return nil, err
	}
	track := make(Track, 0, min(1+strings.Count(text, "\n"), limit))
	for rows.Next() {
		if absent(rows.Text(columnX)) && absent(rows.Text(columnY)) {
			continue
		}
		if len(track) == limit {
			return nil, rows.Errorf("the truth has more than the limit of %d poses; %s", limit, fileLimit.Remedy)
		}
		sample, err := readSample(rows)
		if err != nil {
			return nil, err
		}
		if len(track) > 0 && wrapsAsDegrees(track[len(track)-1].Pose.Yaw, sample.Pose.Yaw) {
			return nil, rows.Errorf("yaw jumps by about 360, so it seems to be in degrees; name the column yaw_deg")
		}
		track = append(track, sample)
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	return ordered(track, path)
}

func openTable(text, path string) (*table.Table, error) {
	rows, err := table.Open(text, path, columns...)
	if errors.Is(err, table.ErrNoHeader) {
		if tum, notTUM := table.OpenHeadless(text, path, columns[:columnYaw]...); notTUM == nil {
			return tum, nil
		}
		return nil, fmt.Errorf("%w. The truth is a table with the columns t,x,y and perhaps yaw, or has TUM rows: t x y z qx qy qz qw", err)
	}
	return rows, err
}

func absent(cell string) bool { return cell == "" || strings.EqualFold(cell, "nan") }

func wrapsAsDegrees(from, to float64) bool { return math.Abs(math.Abs(to-from)-360) < 20 }

func readSample(rows *table.Table) (sample Sample, err error) {
	number := func(column int) (value float64) {
		if err == nil {
			value, err = rows.Number(column)
		}
		return value
	}
	sample.Stamp, err = readStamp(rows)
	sample.Pose.X, sample.Pose.Y = number(columnX), number(columnY)
	if !rows.Has(columnQW) {
		if sample.Pose.Yaw = math.NaN(); rows.Has(columnYaw) && !absent(rows.Text(columnYaw)) {
			sample.Pose.Yaw = number(columnYaw)
		}
		return sample, err
	}
	rotation, valid := tf.Rotation{X: number(columnQX), Y: number(columnQY), Z: number(columnQZ), W: number(columnQW)}.Normalized()
	if err == nil && !valid {
		err = rows.Errorf("qx, qy, qz, qw are not a rotation; no rotation is 0 0 0 1")
	}
	sample.Pose.Yaw = rotation.Yaw()
	return sample, err
}

func readStamp(rows *table.Table) (localization.Time, error) {
	at, err := rows.Number(columnT)
	if err != nil {
		return 0, err
	}
	if math.Abs(at) > math.MaxUint32 {
		return 0, rows.Errorf("t is %s, which is too large for seconds; name the column with its unit, as in t_ns", rows.Text(columnT))
	}
	// A float64 rounds today's stamps to a quarter of a microsecond, so plain seconds are read digit by digit.
	digits, _ := rows.Decimal(columnT)
	if exact, err := time.ParseDuration(digits + "s"); err == nil && rows.Scale(columnT) == 1 {
		return localization.Time(exact), nil
	}
	return localization.Time(math.Round(at * 1e9)), nil
}

func ordered(track Track, source string) (Track, error) {
	if len(track) < 2 {
		return nil, fmt.Errorf("%s holds %d poses; the truth needs at least two", source, len(track))
	}
	slices.SortStableFunc(track, func(a, b Sample) int { return cmp.Compare(a.Stamp, b.Stamp) })
	return track, nil
}
