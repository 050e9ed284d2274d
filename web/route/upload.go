package route

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"mime/multipart"

	"github.com/gofiber/fiber/v2"

	"gavel/web/service"
)

// Uploads yields the files of a streaming operation, with their names if known. The body
// is one file, or a multipart form, whose other fields are added to the query as they are met.
func (r *Request) Uploads(yield func(service.Upload, error) bool) {
	kind, params, _ := mime.ParseMediaType(r.Get(fiber.HeaderContentType))
	if kind != fiber.MIMEMultipartForm {
		yield(service.Upload{Name: r.Query("name"), Body: r.Stream}, nil)
		return
	}
	const maxFields, maxField = 16, 1 << 10
	form, files := multipart.NewReader(r.Stream, params["boundary"]), 0
	for fields := 0; fields < maxFields; {
		part, err := form.NextPart()
		if err == io.EOF && files > 0 { //nolint:errorlint // A form that is cut short gives a wrapped EOF.
			return
		}
		if err != nil {
			break
		}
		if part.FileName() != "" {
			if files++; !yield(service.Upload{Name: part.FileName(), Body: formFile{part}}, nil) {
				return
			}
			continue
		}
		value, err := io.ReadAll(io.LimitReader(part, maxField))
		if fields++; err != nil {
			break
		}
		r.Context().QueryArgs().SetBytesV(part.FormName(), value)
	}
	yield(service.Upload{}, service.Errorf(service.Malformed, "The form holds no file."))
}

// Upload returns the first of the Uploads.
func (r *Request) Upload() (name string, file io.Reader, err error) {
	r.Uploads(func(first service.Upload, failure error) bool {
		name, file, err = first.Name, first.Body, failure
		return false
	})
	return name, file, err
}

// FormBytes returns the name and content of a form's file, in a body that has been read. Without one, data is nil.
func (r *Request) FormBytes(field string) (name string, data []byte, err error) {
	header, absent := r.FormFile(field)
	if absent != nil || header.Filename == "" {
		return "", nil, nil
	}
	file, err := header.Open()
	if err != nil {
		return "", nil, err
	}
	data, err = io.ReadAll(file)
	return header.Filename, data, errors.Join(err, file.Close())
}

// formFile blames the sender for a form that breaks off.
type formFile struct{ io.Reader }

func (f formFile) Read(p []byte) (int, error) {
	n, err := f.Reader.Read(p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = service.Errorf(service.Malformed, "The form ends in the middle of its file.")
	}
	return n, err
}

// MaxFiles bounds a submission's files and fields. An output-only problem sends a file for each test.
const MaxFiles = 2000

// ReadForm hands each field of a multipart form that has arrived whole to take, which says whether it
// knows the field. It returns tooMany at MaxFiles fields.
func ReadForm(body, boundary []byte, tooMany error, take func(field, fileName string, data []byte) (known bool)) error {
	form := multipart.NewReader(bytes.NewReader(body), string(boundary))
	for range MaxFiles {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // A form that is cut short gives a wrapped EOF.
			return nil
		}
		var data []byte
		if err == nil {
			data, err = io.ReadAll(part)
		}
		if err != nil {
			return service.Errorf(service.Malformed, "The form cannot be read: %.200s.", err.Error())
		}
		if !take(part.FormName(), part.FileName(), data) {
			return service.Errorf(service.Malformed, "The form has the unknown field %.40q.", part.FormName())
		}
	}
	return tooMany
}
