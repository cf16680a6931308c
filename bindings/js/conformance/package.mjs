#!/usr/bin/env node
// Decides through the package.
import { Warden } from "errwarden";
import { answerLines, policy } from "./lines.mjs";

const warden = await Warden.create({ policy });
await answerLines((line) => warden.policy().decideJson(line));
