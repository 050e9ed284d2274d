package problem

import (
	"cmp"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"

	"gavel/judge/problem/tree"
)

var fpsRoot = regexp.MustCompile(`(?s)^\s*(?:(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE(?:[^>\[]|\[.*?\])*>)\s*)*<fps[\s>/]`)

func isFPS(head []byte) bool {
	text, _ := tree.Text(head)
	return fpsRoot.MatchString(text)
}

var errStopped = errors.New("no more problems are wanted")

// readFPS delivers each item of an FPS file as soon as it has been read.
func (b *bank) readFPS(file *tree.Entry, place string) error {
	f, err := file.Open()
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	s, err := newXMLScanner(f)
	for err == nil && s.depth == 0 {
		_, err = s.next()
	}
	if err != nil {
		return err
	}
	count := 0
	err = s.children(func(e xml.StartElement) error {
		if e.Name.Local != "item" {
			return nil
		}
		if count++; count > tree.MaxEntries {
			return fmt.Errorf("there are more than %d items", tree.MaxEntries)
		}
		item := &fpsItem{reading: newReading("fps", "", b.scratch), scanner: s, fields: map[string]fpsField{}}
		if err := s.children(item.read); err != nil {
			item.discard()
			return fmt.Errorf("item %d and all after it: %w", count, err)
		}
		item.build(fmt.Sprintf("%s-%d", file.Stem(), count))
		b.deliver(item.reading, fmt.Sprintf("%s, item %d (%s)", place, count, cmp.Or(item.Title, "untitled")))
		if b.stopped {
			return errStopped
		}
		return nil
	})
	if err == nil && count == 0 {
		return errors.New("the FPS file holds no item")
	}
	return err
}

// fpsItem is one problem of an FPS file, whose elements may come in any order.
type fpsItem struct {
	*reading
	scanner *xmlScanner
	block   []byte

	fields   map[string]fpsField
	held     int    // bytes of text in memory
	inputs   []File // each named as the item names it, or not at all
	answers  []File
	samples  [2][]File
	images   []File
	replaced []string // each image's address and its new name
}

type fpsField struct{ text, unit, language string }

// maxItemText bounds all but an item's tests and images.
const maxItemText = 32 * mib

// read takes in one element. Its error ends the file; the item's own faults end only the item.
func (it *fpsItem) read(e xml.StartElement) error {
	if it.err != nil {
		return nil
	}
	switch name := e.Name.Local; name {
	case "test_input":
		return it.readData(&it.inputs, attribute(e, "name"))
	case "test_output":
		return it.readData(&it.answers, attribute(e, "name"))
	case "sample_input":
		return it.readData(&it.samples[0], "sample")
	case "sample_output":
		return it.readData(&it.samples[1], "sample")
	case "img":
		return it.readImage()
	default:
		text, err := it.readText()
		if strings.TrimSpace(text) != "" {
			it.keep(name, fpsField{text, strings.ToLower(attribute(e, "unit")), attribute(e, "language")})
		}
		return err
	}
}

func (it *fpsItem) readText() (string, error) {
	data, err := io.ReadAll(io.LimitReader(it.scanner.content(), maxItemText))
	if it.held += len(data); it.held >= maxItemText {
		it.fail("the statement and sources are larger than %d MiB", maxItemText/mib)
	}
	text, guess := tree.Text(data)
	if guess != "" {
		it.warn("the text is not UTF-8 and was read as %s", guess)
	}
	return text, err
}

func (it *fpsItem) keep(name string, f fpsField) {
	lang := family(f.language)
	switch name {
	case "solution":
		file := "Main." + cmp.Or(fpsExtensions[lang], "txt")
		if lang == "python" && isPython2([]byte(f.text)) {
			lang = "python2"
		}
		name := fmt.Sprintf("solution/%d/%s", len(it.Solutions)+1, file)
		it.Solutions = append(it.Solutions, correctSolution(name, cmp.Or(lang, "unknown"), it.write(file, f.text)))
	case "template":
		if ext := fpsExtensions[lang]; ext != "" && !strings.HasPrefix(f.language, "Clang") {
			it.Attachments = append(it.Attachments, it.write("template."+ext, f.text))
		}
	case "prepend":
		it.include(lang, func(in *Include) { in.Prepend = cmp.Or(in.Prepend, f.text) })
	case "append":
		it.include(lang, func(in *Include) { in.Append = cmp.Or(in.Append, f.text) })
	default:
		it.fields[name] = f
	}
}

var fpsExtensions = map[string]string{
	"c": "c", "cpp": "cpp", "java": "java", "python": "py", "go": "go", "rust": "rs",
	"javascript": "js", "kotlin": "kt", "pascal": "pas", "bash": "sh",
}

// spool streams the current element's content into a new file.
func (it *fpsItem) spool(name string, fill func(io.Writer) (int64, error)) (File, error) {
	file := File{Name: name, Path: it.newPath()}
	if it.files > 2*maxTests {
		it.fail("there are more than %d tests", maxTests)
	}
	if it.err != nil {
		return file, nil
	}
	w, err := os.Create(file.Path)
	if err != nil {
		return file, err
	}
	file.Size, err = fill(w)
	return file, errors.Join(err, w.Close())
}

func (it *fpsItem) readData(list *[]File, name string) error {
	if it.block == nil {
		it.block = make([]byte, blockSize)
	}
	file, err := it.spool(name, func(w io.Writer) (int64, error) {
		size, doubledCR, err := copyClean(w, it.scanner.content(), it.block)
		if doubledCR {
			it.warnDoubledCR("the test " + cmp.Or(name, strconv.Itoa(len(*list)+1)))
		}
		return size, err
	})
	*list = append(*list, file)
	return err
}

func (it *fpsItem) readImage() error {
	var address string
	var image File
	err := it.scanner.children(func(e xml.StartElement) (err error) {
		switch e.Name.Local {
		case "src":
			address, err = it.readText()
		case "base64":
			image, err = it.spool("", func(w io.Writer) (int64, error) {
				return io.Copy(w, base64.NewDecoder(base64.StdEncoding, withoutBlanks{it.scanner.content()}))
			})
			if _, corrupt := errors.AsType[base64.CorruptInputError](err); corrupt || errors.Is(err, io.ErrUnexpectedEOF) {
				it.warn("an image is left out: its base64 is damaged")
				image, err = File{}, nil
			}
		}
		return err
	})
	if address = strings.TrimSpace(address); address != "" && image.Size > 0 {
		image.Name = fmt.Sprintf("image%d%s", len(it.images)+1, cmp.Or(imageExtension.FindString(path.Ext(address)), ".png"))
		it.images, it.replaced = append(it.images, image), append(it.replaced, address, image.Name)
	}
	return err
}

var imageExtension = regexp.MustCompile(`(?i)^\.(png|jpe?g|gif|webp|svg|bmp)`)

// withoutBlanks turns indentation into the line ends that base64 passes over.
type withoutBlanks struct{ io.Reader }

func (r withoutBlanks) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, c := range p[:n] {
		if c == ' ' || c == '\t' {
			p[i] = '\n'
		}
	}
	return n, err
}
