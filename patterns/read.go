package patterns

import (
	"errors"
	"os"
	"syscall"
	"unsafe"
)

// readRegular reads a file, but never waits on a pipe or a device that a link
// may lead to. The hook reads its rules on every call, so this spares it the
// poller that os.Open starts and a second copy of the text.
func readRegular(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", errors.New("is not a regular file")
	}
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return "", err
	}
	defer func() { _ = syscall.Close(fd) }()
	text := make([]byte, 0, info.Size()+1)
	for {
		if len(text) == cap(text) {
			text = append(text, 0)[:len(text)]
		}
		switch n, err := syscall.Read(fd, text[len(text):cap(text)]); {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return "", err
		case n == 0:
			return unsafe.String(unsafe.SliceData(text), len(text)), nil
		default:
			text = text[:len(text)+n]
		}
	}
}
