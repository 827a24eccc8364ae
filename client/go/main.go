// This command finishes a bcemo run over the Interact stream, asking the person at the terminal.
package main

//go:generate sh -c "protoc -I ../../proto --go_out=module=bcemo:. --go-grpc_out=module=bcemo:. ../../proto/bcemo/v1/*.proto"

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"google.golang.org/grpc/metadata"

	pb "bcemo/gen/bcemo/v1"
)

const usage = "usage: go run . --server [grpcs://]HOST:PORT [--participant ID] " +
	"[--report FILE.html|.xlsx] (FILE [SHEET...] | --resume RUN)"

var reportFormats = map[string]pb.ReportFormat{
	".html": pb.ReportFormat_REPORT_FORMAT_HTML,
	".xlsx": pb.ReportFormat_REPORT_FORMAT_XLSX,
}

func main() {
	address := flag.String("server", "", "the server's HOST:PORT, or grpcs://HOST:PORT for TLS")
	runID := flag.String("resume", "", "the id of a run to go on with, in place of a problem file")
	participantID := flag.String("participant", "", "in a group, who answers, unless the token says")
	report := flag.String("report", "", "a new .html or .xlsx file to write the report to")
	flag.Parse()
	if err := solve(*address, *runID, *participantID, *report, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", plain(explain(err)))
		os.Exit(1)
	}
}

func solve(address, runID, participantID, report string, files []string) error {
	_, isReport := reportFormats[filepath.Ext(report)]
	if address == "" || (runID == "") == (len(files) == 0) || (report != "" && !isReport) {
		return errors.New(usage)
	}
	conn, err := dial(address, os.Getenv("BCEMO_CA_FILE"))
	if err != nil {
		return err
	}
	defer conn.Close()
	ctx, runs := context.Background(), pb.NewRunServiceClient(conn)
	if token := strings.TrimSpace(os.Getenv("BCEMO_TOKEN")); token != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
	}
	if runID == "" {
		if runID, err = createRun(ctx, runs, files[0], files[1:]); err != nil {
			return err
		}
	}
	say("Run %s", runID)
	if err := finish(ctx, runs, runID, participantID); err != nil {
		return err
	}
	if err := showResult(ctx, runs, runID); err != nil || report == "" {
		return err
	}
	return writeReport(ctx, runs, runID, report)
}

func createRun(ctx context.Context, runs pb.RunServiceClient, path string, sheets []string) (string, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	file := &pb.ReadProblemFileRequest{Name: filepath.Base(path), Content: content}
	file.Files = map[string][]byte{}
	for _, sheet := range sheets {
		if file.Files[filepath.Base(sheet)], err = os.ReadFile(sheet); err != nil {
			return "", err
		}
	}
	read, err := runs.ReadProblemFile(ctx, file)
	if err != nil {
		return "", err
	}
	if read.Warning != "" {
		say("Warning: %s", read.Warning)
	}
	read.Request.RequestId = newRequestID()
	created, err := runs.CreateRun(ctx, read.Request)
	return created.GetRun().GetId(), err
}

// finish opens one stream after another, until the run has finished or, in a group, the part of
// one participant has. A participant's own token needs no participantID.
func finish(ctx context.Context, runs pb.RunServiceClient, runID, participantID string) error {
	for {
		// This call also waits for a server that is unreachable.
		got, err := runs.GetRun(ctx, &pb.GetRunRequest{RunId: runID, ParticipantId: participantID})
		if err != nil || got.Run.State == pb.RunState_RUN_STATE_FINISHED {
			return err
		}
		unacknowledged, err := interact(ctx, runs, runID, participantID)
		if isTransient(err) {
			say("Reconnecting.")
			time.Sleep(pause)
		} else if err != nil {
			return err
		}
		if unacknowledged == nil {
			continue
		}
		// It may or may not have arrived; its request id makes it count once.
		if _, err := runs.SubmitPreference(ctx, unacknowledged); isRejection(err) {
			say("Rejected: %s", explain(err))
		} else if err != nil {
			return err
		}
	}
}

// interact asks until the stream ends or breaks, and returns any answer that was not acknowledged.
func interact(ctx context.Context, runs pb.RunServiceClient, runID, participantID string) (
	unacknowledged *pb.SubmitPreferenceRequest, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := runs.Interact(ctx)
	if err != nil {
		return nil, err
	}
	// When Send fails, it is the next Recv that says why.
	start := &pb.StartInteraction{RunId: runID, ParticipantId: participantID, PageSize: 1}
	_ = stream.Send(&pb.InteractRequest{Kind: &pb.InteractRequest_Start{Start: start}})
	for {
		event, err := stream.Recv()
		if err == io.EOF {
			return unacknowledged, nil
		} else if err != nil {
			return unacknowledged, err
		}
		switch query, rejected := event.GetQuery(), event.GetRejected(); {
		case rejected != nil:
			say("Rejected: %s (%s)", rejected.Message, rejected.Reason)
			return nil, nil // A new stream begins with whichever query is open now.
		case event.GetAcknowledged() != nil:
			unacknowledged = nil
		case query != nil && unacknowledged == nil:
			// Any change to the run sends the query again, so ignore it while an answer is in flight.
			answer, err := ask(event.Run, query)
			if err != nil {
				return nil, err
			}
			unacknowledged = &pb.SubmitPreferenceRequest{
				RunId: runID, ParticipantId: participantID,
				QueryId: query.Id, RequestId: newRequestID(), Answer: answer,
			}
			submit := &pb.InteractRequest_Submit{Submit: unacknowledged}
			_ = stream.Send(&pb.InteractRequest{Kind: submit})
		case event.Run.Paused:
			say("Paused until the owner retries or resumes. The latest failure: %s", event.Run.LatestFailure)
		case event.Run.State == pb.RunState_RUN_STATE_AWAITING_EVALUATIONS:
			say("Waiting for workers, after %d evaluations.", event.Run.EvaluationCount)
		}
	}
}

// showResult names no participant, so in a group it gives the result of the whole group.
func showResult(ctx context.Context, runs pb.RunServiceClient, runID string) error {
	got, err := runs.GetRecommendation(ctx, &pb.GetRecommendationRequest{RunId: runID})
	if err != nil {
		return err
	}
	if got.Recommendation == nil {
		return fmt.Errorf("nothing to recommend: %s", got.Run.Wording.GetObstacle())
	}
	recommend(got.Run, got.Recommendation)
	return nil
}

// writeReport never replaces a file.
func writeReport(ctx context.Context, runs pb.RunServiceClient, runID, path string) error {
	request := &pb.GetReportRequest{RunId: runID, Format: reportFormats[filepath.Ext(path)]}
	got, err := runs.GetReport(ctx, request)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Write(got.File); err != nil {
		return err
	}
	say("Wrote %s", path)
	return nil
}
