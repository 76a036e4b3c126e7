package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A .env file is read as python-dotenv reads it, because meraki-dashboard-exporter's files must carry over.
// godotenv is no help there: it treats quotes, backslashes, $ and # in other ways.

// spaces is what Python counts as white space within a line.
const spaces = `\t\v\f\x1c-\x1f\x85\p{Z}`

// space matches one of them.
const space = `[` + spaces + `]`

var (
	blankOrComment = regexp.MustCompile(`^` + space + `*(?:#.*)?(?:\n|$)`)
	assignment     = regexp.MustCompile(`^` + space + `*(?:export` + space + `+)?([\pL\pN_.-]+|'[\pL\pN_.-]+')` + space + `*=`)
	openingQuote   = regexp.MustCompile(`^` + space + `*['"]`)
	quotedValue    = regexp.MustCompile(`(?s)^(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")`)
	bareValue      = regexp.MustCompile(`^` + space + `*?(?:|([^\n` + spaces + `].*?))(?:` + space + `+#.*|` + space + `*)(?:\n|$)`)
	backslashPair  = regexp.MustCompile(`(?s)\\.`)

	doubleQuoteEscapes = strings.NewReplacer(
		`\\`, `\`, `\"`, `"`, `\'`, `'`, `\a`, "\a", `\b`, "\b", `\f`, "\f", `\n`, "\n", `\r`, "\r", `\t`, "\t", `\v`, "\v",
	)
)

// readEnvFile returns the settings in a file. Of two with one name the later wins, even if it is empty.
// Errors give a line number and quote no value, which may be a password.
func readEnvFile(path string) (values, error) {
	content, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	settings := values{}
	for rest := content; rest != ""; {
		after, err := readStatement(rest, settings)
		if err != nil {
			line := 1 + strings.Count(strings.TrimSuffix(content, rest), "\n")
			return nil, fmt.Errorf("%s, line %d: %w", path, line, err)
		}
		rest = after
	}
	return settings, nil
}

// readStatement adds what the first statement of text sets to settings, and returns the text after it.
func readStatement(text string, settings values) (rest string, err error) {
	if skipped := blankOrComment.FindString(text); skipped != "" {
		return text[len(skipped):], nil
	}
	start := assignment.FindStringSubmatch(text)
	if start == nil {
		return "", errors.New("expected NAME=value")
	}
	written, rest, err := cutValue(text[len(start[0]):])
	if err != nil {
		return "", err
	}
	name, ours := strings.CutPrefix(strings.ToUpper(strings.Trim(start[1], "'")), prefix)
	if !ours {
		return rest, nil
	}
	value, err := unquote(written)
	if err != nil {
		return "", fmt.Errorf("%s %w", fullName(name), err)
	}
	delete(settings, name)
	settings.put(name, value)
	return rest, nil
}

// cutValue splits the text after an equals sign into the value, with any quotes, and the lines that follow.
func cutValue(text string) (written, rest string, err error) {
	opening := openingQuote.FindString(text)
	if opening == "" {
		bare := bareValue.FindStringSubmatch(text)
		return bare[1], text[len(bare[0]):], nil
	}
	text = text[len(opening)-1:]
	written = quotedValue.FindString(text)
	if written == "" {
		return "", "", errors.New("the quote is not closed; one that follows a backslash does not close it")
	}
	rest = text[len(written):]
	lineEnd := blankOrComment.FindString(rest)
	if lineEnd == "" && rest != "" {
		return "", "", errors.New(`text follows the closing quote; put the whole value in double quotes, with \" for each one inside it`)
	}
	return written, rest[len(lineEnd):], nil
}

// unquote takes the quotes off a value. A backslash that python-dotenv and a shell read differently is an error,
// because a guess could send a wrong password.
func unquote(written string) (string, error) {
	pairs := backslashPair.FindAllString(written, -1)
	switch {
	case strings.HasPrefix(written, `'`):
		if slices.Contains(pairs, `\\`) || slices.Contains(pairs, `\'`) {
			return "", errors.New(`is ambiguous: in single quotes, python-dotenv reads \\ and \' as escapes, and a shell does not; ` +
				`use double quotes, with \\ for each backslash`)
		}
		return written[1 : len(written)-1], nil
	case strings.HasPrefix(written, `"`):
		if slices.Contains(pairs, `\$`) {
			return "", errors.New(`is ambiguous: in double quotes, python-dotenv keeps the backslash of \$, and a shell drops it; ` +
				`write $ alone, or \\$ for both`)
		}
		return doubleQuoteEscapes.Replace(written[1 : len(written)-1]), nil
	}
	return written, nil
}
