import { defineModel } from "tsdbt";
import { heldOutModel } from "../../../project/valuation/held-out-model.ts";

export default defineModel(heldOutModel("assessment_inputs"));
