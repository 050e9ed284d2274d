package monitor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"gavel/admit/timing"
)

const (
	firing   = "firing"
	resolved = "resolved"

	webhookTimeout  = 10 * time.Second
	webhookAttempts = 4
)

// notice is the webhook's body. Text is what chat services display.
type notice struct {
	Alert
	Status string `json:"status"`
	Text   string `json:"text"`
}

func (m *Monitor) announce(a Alert, status string) {
	name := strings.TrimSpace(a.Priority + " " + a.Name)
	text := "gavel: " + name + " is " + status + "."
	if status == firing {
		m.log.Error(strings.TrimSpace(a.Priority+" alert"), "name", a.Name, "message", a.Message)
		text += " " + a.Message
	} else {
		m.log.Info("alert resolved", "name", a.Name)
	}
	select {
	case m.outbox <- notice{a, status, text}:
	default:
		m.log.Warn("the webhook is too far behind; an alert was not sent", "name", a.Name)
	}
}

// deliver posts notices in order, so that a slow receiver delays no reading.
func (m *Monitor) deliver(ctx context.Context) {
	for {
		select {
		case n := <-m.outbox:
			if err := m.send(ctx, n); err != nil && ctx.Err() == nil {
				m.log.Warn("the webhook failed", "name", n.Name, "error", err)
			}
		case <-ctx.Done():
			return
		}
	}
}

func (m *Monitor) send(ctx context.Context, n notice) error {
	for attempt := 1; ; attempt++ {
		address := m.source.Settings().Webhook
		if address == "" {
			return nil
		}
		err := post(ctx, address, n)
		if err == nil || attempt == webhookAttempts {
			return err
		}
		if err := timing.Sleep(ctx, time.Second<<(2*(attempt-1))); err != nil {
			return err
		}
	}
}

func post(ctx context.Context, address string, n notice) error {
	body, err := json.Marshal(n)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, webhookTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	reply, err := http.DefaultClient.Do(request)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return withURL.Err // a webhook's URL is often its secret, so it stays out of the log
	} else if err != nil {
		return err
	}
	defer func() { _ = reply.Body.Close() }()
	if reply.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("it answered %s", reply.Status)
	}
	return nil
}
