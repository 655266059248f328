package main

import (
	"bufio"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/foxglove/mcap/go/mcap"
)

const (
	frameBytes    = 640 * 480 * 3
	frameInterval = time.Second / 15
	imageBagBytes = 2e9
	recorderChunk = 768 << 10 // as ros2 bag record writes by default, with no compression and no checksum
)

// imageMixer copies an MCAP file and mixes in camera frames of noise, which no compression shrinks.
type imageMixer struct {
	*mcap.Writer
	copied map[uint16]bool // channels
	noise  *rand.ChaCha8
	frame  mcap.Message // the next
}

func (m *imageMixer) add(schema *mcap.Schema, channel *mcap.Channel, message *mcap.Message) error {
	if !m.copied[channel.ID] {
		m.copied[channel.ID] = true
		if err := errors.Join(m.WriteSchema(schema), m.WriteChannel(channel)); err != nil {
			return err
		}
	}
	return m.WriteMessage(message)
}

func (m *imageMixer) addWithFrames(schema *mcap.Schema, channel *mcap.Channel, message *mcap.Message) error {
	if m.frame.LogTime == 0 {
		m.frame.LogTime = message.LogTime
	}
	for ; m.frame.LogTime <= message.LogTime; m.frame.LogTime += uint64(frameInterval) {
		_, _ = m.noise.Read(m.frame.Data)
		id := m.frame.ChannelID
		image := &mcap.Schema{ID: id, Name: "sensor_msgs/msg/Image", Encoding: "ros2msg"}
		if err := m.add(image, &mcap.Channel{ID: id, SchemaID: id, Topic: "/camera/image_raw", MessageEncoding: "cdr"}, &m.frame); err != nil {
			return err
		}
	}
	return m.add(schema, channel, message)
}

func addImages(from, to string, options mcap.WriterOptions) error {
	if err := os.MkdirAll(to, 0o755); err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(to, "images.mcap"))
	if err != nil {
		return err
	}
	defer file.Close()
	buffered := bufio.NewWriter(file)
	writer, err := mcap.NewWriter(buffered, &options)
	if err != nil {
		return err
	}
	mixer := imageMixer{writer, map[uint16]bool{}, rand.NewChaCha8([32]byte{}), mcap.Message{ChannelID: 1000, Data: make([]byte, frameBytes)}}
	return errors.Join(
		writer.WriteHeader(&mcap.Header{Profile: "ros2"}),
		eachMCAP(from, visiting(mixer.addWithFrames))(),
		writer.Close(), buffered.Flush(), file.Sync()) // so that write-back does not run into the timing
}

func readThrough(file *os.File) (err error) {
	for buffer := make([]byte, 1<<20); err == nil; {
		_, err = file.Read(buffer)
	}
	return ignoreEOF(err)
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (b *bench) images() (rows []row, err error) {
	plain, err := b.simulate(room(imageBagBytes / frameBytes * frameInterval.Seconds()))
	if err != nil {
		return nil, err
	}
	if err := b.replayTo(plain, "plain.csv")(); err != nil {
		return nil, err
	}
	for _, layout := range []struct {
		label, against string
		options        mcap.WriterOptions
		read           func(*os.File) error
	}{
		{"2 GB bag, mostly images, to CSV", "reading the file", mcap.WriterOptions{Chunked: true, ChunkSize: recorderChunk}, readThrough},
		{"the same with zstd and checksums", "bare iteration", mcap.WriterOptions{Chunked: true, ChunkSize: recorderChunk, Compression: mcap.CompressionZSTD, IncludeCRC: true}, iterate},
	} {
		heavy := recording{b.path("images"), plain.setup}
		if err := addImages(plain.bag, heavy.bag, layout.options); err != nil {
			return nil, err
		}
		best, err := b.race(eachMCAP(heavy.bag, layout.read), b.replayTo(heavy, "heavy.csv"))
		if err != nil {
			return nil, err
		}
		if _, err := b.sameRows("plain.csv", "heavy.csv"); err != nil {
			return nil, err
		}
		rows = append(rows, row{layout.label, best[1], layout.against, best[0], 1.5})
	}
	return rows, nil
}
