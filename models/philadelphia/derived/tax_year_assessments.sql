-- One row per property and tax year. Of repeated rows, the highest value stands. A negative value is no value.
select
    year::integer as tax_year,
    property_id,
    round(max(market_value) filter (where market_value >= 0))::bigint as assessed_value
from {{ ref('opa_assessments') }}
where property_id is not null and year is not null
group by tax_year, property_id
