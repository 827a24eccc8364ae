// The API as JSON, from the proto files.
import type { MessageJsonType } from "@bufbuild/protobuf";
import type { AccessService } from "./generated/bcemo/v1/access_service_pb.js";
import type { EvaluationService } from "./generated/bcemo/v1/evaluation_service_pb.js";
import type { GroupService } from "./generated/bcemo/v1/group_service_pb.js";
import type * as preference from "./generated/bcemo/v1/preference_pb.js";
import type * as problem from "./generated/bcemo/v1/problem_pb.js";
import type * as recommendation from "./generated/bcemo/v1/recommendation_pb.js";
import type * as run from "./generated/bcemo/v1/run_pb.js";
import type { RunService } from "./generated/bcemo/v1/run_service_pb.js";
import type * as tableFile from "./generated/bcemo/v1/table_file_pb.js";
import type { TableService } from "./generated/bcemo/v1/table_service_pb.js";

type Methods = (typeof RunService)["method"] &
  (typeof AccessService)["method"] &
  (typeof EvaluationService)["method"] &
  (typeof GroupService)["method"] &
  (typeof TableService)["method"];

declare global {
  namespace Api {
    type Method = Capitalize<keyof Methods>;
    type Request<M extends Method> = MessageJsonType<Methods[Uncapitalize<M>]["input"]>;
    type Reply<M extends Method> = MessageJsonType<Methods[Uncapitalize<M>]["output"]>;
    type Answer = preference.AnswerJson;
    type ArrayLayout = run.ArrayJson;
    type Choices = tableFile.TableChoicesJson;
    type Column = tableFile.ColumnPreviewJson;
    type Limit = NonNullable<NonNullable<run.RunJson["limits"]>["items"]>[number];
    type Participant = run.ParticipantJson;
    type Preview = tableFile.TablePreviewJson;
    type Question = tableFile.TableQuestionJson;
    type Preference = run.PreferenceJson;
    type Recommendation = recommendation.RecommendationJson;
    type Row = problem.RowJson;
    type Run = run.RunJson;
    type Solution = run.SolutionJson;
    type Variable = problem.VariableJson;
  }
}
