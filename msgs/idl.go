package msgs

import (
	"fmt"
	"regexp"
	"strings"
)

// rosbag2 records IDL where a type, or one in it, has no .msg file. This file turns the subset that rosidl writes
// into .msg lines, so that there is one parser of layouts.

var (
	idlStart = regexp.MustCompile(`(?m)^IDL: |^\s*module\s+\w+\s*\{`)
	// Strings, comments and includes carry no layout, but may hold any punctuation.
	// One that is never closed runs to the end, or each of many would be searched to the end in turn.
	idlNoise      = regexp.MustCompile(`"(?:[^"\\]|\\(?s:.))*(?:"|\\?\z)|'(?:[^'\\\n]|\\.)'|//.*|/\*(?s:.*?)(?:\*/|\z)|#.*`)
	idlAnnotation = regexp.MustCompile(`@\w+\s*(?:\((?:[^()]|\([^()]*\))*\))?`)
	idlStatement  = regexp.MustCompile(`[^{};]*[{};]`)
	idlMember     = regexp.MustCompile(`^(?:sequence ?< ?(.+?) ?(?:, ?\d+ ?)?> ?|(.+?) )(\w+) ?(\[\d+\])?$`)
	idlBound      = regexp.MustCompile(`string ?<[^>]*>`)
)

var idlPrimitives = map[string]string{
	"boolean": "bool", "octet": "byte", "float": "float32", "double": "float64", "short": "int16", "unsigned short": "uint16",
	"long": "int32", "unsigned long": "uint32", "long long": "int64", "unsigned long long": "uint64",
}

func isIDL(text string) bool { return idlStart.MatchString(text) }

// translateIDL adds each struct of the text to definitions, as .msg lines under its canonical name.
func translateIDL(text string, definitions map[string]string) error {
	text = idlAnnotation.ReplaceAllString(idlNoise.ReplaceAllString(text, " "), " ")
	text = idlBound.ReplaceAllString(text, "string ")
	var (
		scopes   []string // the modules around a statement, then its struct
		inStruct bool
		lines    strings.Builder
		aliases  = map[string]string{}
	)
	for _, statement := range idlStatement.FindAllString(text, -1) {
		end := statement[len(statement)-1]
		statement = strings.Join(strings.Fields(statement[:len(statement)-1]), " ")
		keyword, rest, _ := strings.Cut(statement, " ")
		switch {
		case end == '{' && !inStruct && (keyword == "module" || keyword == "struct") && !strings.Contains(rest, ":"):
			scopes, inStruct = append(scopes, rest), keyword == "struct"
		case end == '}' && len(scopes) > 0:
			if inStruct {
				definitions[scopes[0]+"/"+scopes[len(scopes)-1]] = lines.String()
				lines.Reset()
			}
			scopes, inStruct = scopes[:len(scopes)-1], false
		case end == ';' && (statement == "" || keyword == "const"):
		case end == ';' && keyword == "typedef":
			spelling, name, err := idlField(rest, aliases)
			if err != nil {
				return err
			}
			aliases[name] = spelling
		case end == ';' && inStruct:
			spelling, name, err := idlField(statement, aliases)
			if err != nil {
				return err
			}
			fmt.Fprintf(&lines, "%s %s\n", spelling, name)
		default:
			return unsupportedIDL(statement)
		}
	}
	return nil
}

func idlField(statement string, aliases map[string]string) (spelling, name string, err error) {
	at := idlMember.FindStringSubmatch(statement)
	if at == nil {
		return "", "", unsupportedIDL(statement)
	}
	spelling = strings.ReplaceAll(strings.TrimPrefix(at[1]+at[2], "::"), "::", "/")
	if alias, ok := aliases[spelling]; ok {
		spelling = alias
	} else if primitive, ok := idlPrimitives[spelling]; ok {
		spelling = primitive
	}
	if at[1] != "" {
		spelling += "[]"
	}
	if spelling += at[4]; len(spelling) > maxNameLength || strings.Contains(spelling, " ") {
		return "", "", unsupportedIDL(statement)
	}
	return spelling, at[3], nil
}

func unsupportedIDL(statement string) error {
	return fmt.Errorf("the IDL %.100q has no equal in a .msg file", statement)
}
