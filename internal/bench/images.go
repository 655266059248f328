package main

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"time"

	"landmark_ekf/internal/bag"
	"landmark_ekf/localization"
)

const (
	frameBytes    = 640 * 480 * 3
	frameInterval = time.Second / 15
	imageBagBytes = 2e9
)

// addImages copies a bag and mixes in camera frames of noise, which no compression shrinks.
func addImages(from, to string) error {
	reader, err := bag.Open(from)
	if err != nil {
		return err
	}
	writer, err := bag.Create(to)
	if err != nil {
		return err
	}
	defer writer.Discard()
	copies := map[*bag.Topic]int{}
	for _, topic := range reader.Topics() {
		copies[topic] = writer.AddTopic(*topic)
	}
	camera := writer.AddTopic(bag.Topic{Name: "/camera/image_raw", Type: "sensor_msgs/msg/Image"})
	noise, frame := rand.NewChaCha8([32]byte{}), make([]byte, frameBytes)
	var next localization.Time
	next, _ = reader.Span()
	err = reader.Read(reader.Topics(), func(m bag.Message) error {
		for ; next <= m.Time; next = next.Add(frameInterval) {
			_, _ = noise.Read(frame)
			if err := writer.Write(camera, next, frame); err != nil {
				return err
			}
		}
		return writer.Write(copies[m.Topic], m.Time, m.Data)
	})
	if err != nil {
		return err
	}
	return writer.Commit()
}

func readThrough(file *os.File) (err error) {
	for buffer := make([]byte, 1<<20); err == nil; {
		_, err = file.Read(buffer)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (b *bench) images() ([]row, error) {
	plain, err := b.simulate(room(imageBagBytes / frameBytes * frameInterval.Seconds()))
	if err != nil {
		return nil, err
	}
	heavy := recording{b.path("images"), plain.setup}
	if err := addImages(plain.bag, heavy.bag); err != nil {
		return nil, err
	}
	best, err := b.race(eachMCAP(heavy.bag, readThrough), b.replayTo(heavy, "heavy.csv"), b.replayTo(plain, "plain.csv"))
	if err != nil {
		return nil, err
	}
	_, err = b.sameRows("plain.csv", "heavy.csv")
	return []row{{"2 GB bag, mostly images, to CSV", best[1], "reading the file", best[0], 1.5}}, err
}
