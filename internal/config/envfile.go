package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/joho/godotenv"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileKiB = 256
	// maxValueLines bounds the search for the end of a quoted value.
	maxValueLines = 200
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// readText reads a small text file. Its errors leave out the path, which may be a secret put in the wrong setting.
func readText(path string) (string, error) {
	data, err := readAtMost(path, maxFileKiB<<10+1)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return "", err
	}
	if len(data) > maxFileKiB<<10 {
		return "", fmt.Errorf("larger than the limit of %d KiB", maxFileKiB)
	}
	content, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	if err != nil || strings.Contains(content, "\x00") {
		return "", errors.New("not readable as text: save it as UTF-8")
	}
	return lineEnds.Replace(content), nil
}

func readAtMost(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path) //nolint:gosec // The user names their own file.
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return io.ReadAll(io.LimitReader(f, limit))
}

// readEnvFile returns a file's variables as NAME=value, in order. godotenv gets one statement at a time, so that
// an error can give a line number in place of the library's message, which quotes the rest of the file.
func readEnvFile(path string) ([]string, error) {
	content, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	// godotenv would expand the $WORD in pa$WORD to nothing. NUL, which readText refuses, stands in for the sign.
	lines := strings.Split(strings.ReplaceAll(content, "$", "\x00"), "\n")
	var environ []string
	for at := 0; at < len(lines); {
		vars, used := firstStatement(lines[at:])
		if used == 0 {
			return nil, fmt.Errorf("%s, line %d: expected NAME=value, with any quote closed", path, at+1)
		}
		for name, value := range vars {
			environ = append(environ, name+"="+strings.ReplaceAll(value, "\x00", "$"))
		}
		at += used
	}
	return environ, nil
}

// beforeComment finds where the comment after an unquoted value starts. godotenv cuts at the last # of a line,
// and takes a comment after an empty value for the value.
var beforeComment = regexp.MustCompile(`^([^=]*=(?:[ \t]*[^'" \t].*?)??)[ \t]+#`)

// firstStatement parses the fewest leading lines that make sense, and says how many they were: 0 if none do.
func firstStatement(lines []string) (vars map[string]string, used int) {
	if m := beforeComment.FindStringSubmatch(lines[0]); m != nil {
		lines = []string{m[1]}
	}
	for used = 1; used <= min(len(lines), maxValueLines); used++ {
		if vars, err := godotenv.Unmarshal(strings.Join(lines[:used], "\n") + "\n"); err == nil {
			return vars, used
		}
	}
	return nil, 0
}
