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
func (t *Type) MD5() string { return sum(t.sumText()) }

// ServiceMD5 returns the sum by which ROS 1 peers recognize a service.
func ServiceMD5(request, response *Type) string { return sum(request.sumText() + response.sumText()) }

func (t *Type) sumText() string {
	var text strings.Builder
	t.writeLines(&text, func(f Field) string {
		if f.Type != nil {
			return f.Type.MD5() // genmsg leaves out the brackets of a list of messages
		}
		return f.spelling + f.brackets
	})
	return strings.TrimSuffix(text.String(), "\n")
}

func sum(text string) string { return fmt.Sprintf("%x", md5.Sum([]byte(text))) } //nolint:gosec // See the import.
