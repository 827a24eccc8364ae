package main

import (
	"bufio"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"unicode"

	pb "bcemo/gen/bcemo/v1"
)

var input = bufio.NewScanner(os.Stdin)

// plain removes control characters, so that names and labels cannot send escape sequences.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return ' '
		}
		return r
	}, text)
}

func say(format string, values ...any) {
	fmt.Println(plain(fmt.Sprintf(format, values...)))
}

// ask shows a query and returns the person's answer. The server validates it.
func ask(run *pb.Run, query *pb.Query) (*pb.Answer, error) {
	spent, left, whom := run.SpentQueryCount, run.RemainingQueryCount, ""
	if run.Participant != nil {
		whom = " for " + run.Participant.DisplayName
	}
	say("Question %d of at most %d%s: %s", spent+1, spent+left, whom, run.Wording.GetLearning())
	for i, solution := range query.Solutions {
		say("  %d) %s", i+1, describe(run, solution))
	}
	for {
		fmt.Print("The best (2), an order (2 1 3), or s to skip: ")
		if !input.Scan() {
			return nil, fmt.Errorf("no more input; go on with --resume %s", run.Id)
		}
		if answer := parse(input.Text(), query.Solutions); answer != nil {
			return answer, nil
		}
		say("Use the numbers 1 to %d.", len(query.Solutions))
	}
}

// parse returns nil for a line that it cannot read.
func parse(line string, solutions []*pb.Solution) *pb.Answer {
	if strings.TrimSpace(line) == "s" {
		return &pb.Answer{Kind: &pb.Answer_Skip{Skip: &pb.Skip{}}}
	}
	var tiers []*pb.Tier
	for _, word := range strings.Fields(line) {
		number, err := strconv.Atoi(word)
		if err != nil || number < 1 || number > len(solutions) {
			return nil
		}
		tiers = append(tiers, &pb.Tier{SolutionIds: []string{solutions[number-1].Id}})
	}
	switch len(tiers) {
	case 0:
		return nil
	case 1:
		return &pb.Answer{Kind: &pb.Answer_BestId{BestId: tiers[0].SolutionIds[0]}}
	}
	return &pb.Answer{Kind: &pb.Answer_Ranking{Ranking: &pb.Ranking{Tiers: tiers}}}
}

func recommend(run *pb.Run, found *pb.Recommendation) {
	title, solution := "Recommended", found.Solution
	if run.Group != nil && run.Participant == nil {
		title += " to the group"
	}
	if run.State != pb.RunState_RUN_STATE_FINISHED {
		title += " so far"
	}
	say("%s: %s", title, describe(run, solution))
	for i, definition := range run.Definitions {
		say("  %s", amount(definition.Name, solution.Definitions[i], definition.Unit))
	}
	inactive := map[int]bool{}
	for _, place := range solution.InactiveVariables {
		inactive[int(place)] = true
	}
	for i, variable := range run.Variables {
		if inactive[i] {
			continue
		}
		if categorical := variable.GetCategorical(); categorical != nil {
			say("  %s = %s", variable.Name, categorical.Choices[int(solution.Variables[i])])
		} else {
			say("  %s", amount(variable.Name, solution.Variables[i], variable.Unit))
		}
	}
	for _, sentence := range findings(run.Wording, found) {
		if sentence != "" {
			say("%s", sentence)
		}
	}
}

// findings are worded by the server, so that every client says the same.
func findings(run *pb.RunWording, found *pb.Recommendation) []string {
	own := found.Wording
	sentences := []string{
		own.GetSource(), own.GetReason(), run.GetLearning(), own.GetOutlook(),
		run.GetQuestions(), run.GetSearch(), own.GetPriorities(),
	}
	for _, rate := range found.ExchangeRates {
		if rate.Informative {
			sentences = append(sentences, strings.Join(rate.Wording, ""))
		}
	}
	return sentences
}

func describe(run *pb.Run, solution *pb.Solution) string {
	var parts []string
	if solution.Label != "" {
		parts = append(parts, solution.Label)
	}
	for i, objective := range run.Objectives {
		switch value := solution.Objectives[i]; {
		case math.IsNaN(value):
			parts = append(parts, objective.Name+" = unknown")
		case len(objective.Grades) > 0:
			parts = append(parts, objective.Name+" = "+objective.Grades[int(value)])
		default:
			parts = append(parts, amount(objective.Name, value, objective.Unit)+likely(solution, i))
		}
	}
	if solution.EstimateNote != "" {
		return fmt.Sprintf("%s [%s]", strings.Join(parts, ", "), solution.EstimateNote)
	}
	return strings.Join(parts, ", ")
}

// likely is empty unless that objective of the solution is an estimate.
func likely(solution *pb.Solution, objective int) string {
	if objective >= len(solution.Ranges) {
		return ""
	}
	ends := solution.Ranges[objective]
	if ends.Low == ends.High {
		return ""
	}
	return fmt.Sprintf(" (likely %.6g to %.6g)", ends.Low, ends.High)
}

func amount(name string, value float64, unit string) string {
	digits := 6
	if value == math.Trunc(value) {
		digits = 16 // Enough for any integer variable.
	}
	return strings.TrimSpace(fmt.Sprintf("%s = %.*g %s", name, digits, value, unit))
}
