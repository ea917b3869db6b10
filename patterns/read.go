package patterns

import (
	"errors"
	"io"
	"os"
	"strings"
	"syscall"
)

// readRegular reads a file without waiting on a pipe or a device that a link
// may lead to.
func readRegular(path string) (string, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", errors.New("is not a regular file")
	}
	var text strings.Builder
	text.Grow(int(info.Size()))
	var buffer [4096]byte
	for {
		n, err := f.Read(buffer[:])
		text.Write(buffer[:n])
		if errors.Is(err, io.EOF) {
			return text.String(), nil
		} else if err != nil {
			return "", err
		}
	}
}
