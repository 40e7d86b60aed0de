-- Each property has exactly one row, with a value inside its interval or else the reason why it has none.
with properties as (select distinct property_id from {{ ref('opa_properties') }} where property_id is not null),

assessments as (
    select
        property_id,
        count(*) as row_count,
        bool_and(
            case
                when assessed_value is null then unvalued_reason is not null
                else unvalued_reason is null
                    and (assessed_value > 0 and assessed_value between assessed_value_low and assessed_value_high) is true
            end
        ) as is_sound
    from {{ ref('current_assessments') }}
    group by property_id
)

select property_id, assessments.row_count, assessments.is_sound
from properties
full join assessments using (property_id)
where properties.property_id is null or assessments.row_count is distinct from 1 or not assessments.is_sound
