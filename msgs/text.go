package msgs

import (
	"crypto/md5" //nolint:gosec // ROS 1 names a layout by this sum; it protects nothing.
	"fmt"
	"strings"
)

// Definition returns the type with every type that it contains, as bags and ROS 1 connections carry it.
func (t *Type) Definition() string {
	var text strings.Builder
	t.writeDefinition(&text, map[*Type]bool{})
	return text.String()
}

func (t *Type) writeDefinition(text *strings.Builder, written map[*Type]bool) {
	written[t] = true
	t.writeLines(text, func(f Field) string {
		if f.Type != nil {
			return f.Type.Name + f.brackets
		}
		return f.spelling + f.brackets
	})
	for _, f := range t.Fields {
		if f.Type != nil && !written[f.Type] {
			fmt.Fprintf(text, "%s\nMSG: %s\n", strings.Repeat("=", 80), f.Type.Name)
			f.Type.writeDefinition(text, written)
		}
	}
}

func (t *Type) writeLines(text *strings.Builder, spell func(Field) string) {
	for _, c := range t.constants {
		fmt.Fprintf(text, "%s %s=%s\n", c.spelling, c.name, c.value)
	}
	for _, f := range t.Fields {
		fmt.Fprintf(text, "%s %s\n", spell(f), f.Name)
	}
}

// MD5 returns the sum by which ROS 1 peers recognize the type.
func (t *Type) MD5() string { return sum(t.sumText(map[*Type]string{})) }

// ServiceMD5 returns the sum by which ROS 1 peers recognize a service.
func ServiceMD5(request, response *Type) string {
	sums := map[*Type]string{}
	return sum(request.sumText(sums) + response.sumText(sums))
}

// sumText keeps the sums of the types within, each of which may appear thousands of times.
func (t *Type) sumText(sums map[*Type]string) string {
	var text strings.Builder
	t.writeLines(&text, func(f Field) string {
		if f.Type == nil {
			return f.spelling + f.brackets
		}
		if sums[f.Type] == "" {
			sums[f.Type] = sum(f.Type.sumText(sums))
		}
		return sums[f.Type] // genmsg leaves out the brackets of a list of messages
	})
	return strings.TrimSuffix(text.String(), "\n")
}

func sum(text string) string { return fmt.Sprintf("%x", md5.Sum([]byte(text))) } //nolint:gosec // See the import.
