-- One row per property and way to find it. The page searches the exported file by halves, so the order matters.
with plain as (
    select property_id, address, trim(regexp_replace(upper(address collate "C"), '[^A-Z0-9]+', ' ', 'g')) as words
    from {{ ref('assessment_inputs') }}
),

keys as (
    select distinct plain.property_id, plain.address, forms.key collate "C" as key
    from plain
    cross join lateral (
        values
        (plain.property_id),
        (plain.words),
        -- 12 N MAIN ST is also found as 12 MAIN ST and as MAIN ST 12.
        (regexp_replace(plain.words, '^([0-9]\S*) [NESW] ', '\1 ')),
        (regexp_replace(plain.words, '^([0-9]\S*) (?:[NESW] )?(.*)', '\2 \1'))
    ) as forms (key)
    where forms.key <> ''
)

select key, property_id, address from keys order by key, property_id
