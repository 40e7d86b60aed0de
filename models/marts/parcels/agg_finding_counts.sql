-- One row per county and kind of finding that it has.
with findings as (select * from {{ ref('parcel_findings') }}),

kinds as (select * from {{ ref('parcel_finding_kinds') }})

select
    findings.county_fips,
    findings.county_name,
    findings.finding_kind,
    kinds.label,
    count(*)::integer as findings,
    count(findings.geom)::integer as mapped
from findings
inner join kinds on kinds.finding_kind = findings.finding_kind
group by findings.county_fips, findings.county_name, findings.finding_kind, kinds.label
order by findings.county_fips, findings.finding_kind
