//! Cloud accounts: ARNs, AWS account ids, Google project numbers, Azure subscriptions and tenants.

use crate::Kind;
use crate::scan::Scan;
use crate::text::class::{Class, DIGIT, GAP, LABEL};
use crate::text::looks::is_uuid;
use crate::text::{Word, Words, words};

/// An ARN, unless it is one of AWS's own or shows the format.
pub fn arn(scan: &mut Scan, arn: Word) -> Option<()> {
    const RESOURCE: &Class = &LABEL.plus(":/.*+=@$");
    arn.start.only_if(arn.start.at >= scan.read.arn)?;
    let region = arn.end.literal(":aws")?.skip_up_to(12, LABEL).literal(":")?.run(1, 40, LABEL)?.literal(":")?;
    let account = region.skip_up_to(24, LABEL).literal(":")?;
    let resource = account.skip_up_to(12, DIGIT).literal(":")?;
    let end = resource.skip(RESOURCE).trim(resource, const { &Class::of(".:") });
    scan.read.arn = end.at;
    scan.hide(arn.start, end, Kind::Account, "arn")
}

/// An account id or project number, known by the word before it or the host around it.
pub fn number(scan: &mut Scan, word: Word) -> Option<()> {
    static ACCOUNTS: Words = words!("account accounts accountid awsaccountid acct aws owner ownerid principal iam");
    static PROJECTS: Words = words!("project projects projectnumber consumer");
    let end = word
        .start
        .only_if(word.len() >= 11)?
        .run(11, 13, DIGIT)
        .filter(|&end| end.at == word.end.at || end.any_of(&[".dkr.", "-compute"]).is_some())?;
    let is_called = |names: &Words| word.start.previous_words(2).any(|word| names.has(word));
    let is_in_url = word.start.comes_after(".amazonaws.com/") || end.at < word.end.at;
    end.only_if(end.at - word.start.at == 12 && (is_in_url || is_called(&ACCOUNTS)) || is_called(&PROJECTS))?;
    scan.hide(word.start, end, Kind::Account, "account_id")
}

/// A subscription or tenant id, where the text around it is Azure's. Other services have subscriptions too.
pub fn azure(scan: &mut Scan, cue: Word) -> Option<()> {
    static AZURE: Words = words!("azure microsoft resourcegroups resourcegroup providers entra subscriptionnotfound");
    let id = cue.end.optional(" id").optional(" ID").optional("/").skip_up_to(3, GAP).word(LABEL);
    id.end.only_if(is_uuid(id.text()))?;
    id.end.only_if(id.start.words_around(200).any(|word| AZURE.has(word) || word.starts_with(b"AADSTS")))?;
    scan.hide(id.start, id.end, Kind::Account, "account_id")
}
