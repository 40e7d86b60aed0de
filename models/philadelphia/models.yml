# The names of the schemas, tables and columns in `core` and `derived` are a contract with those who read them.
version: 2
models:
  - name: opa_properties
    description: The city's properties, typed and without padding.
    data_tests:
      - rows_conserved: { inputs: ["source('philadelphia', 'opa_properties')"] }
    columns:
      - name: property_id
        description: The OPA number, as nine digits of text.
        data_tests:
          - unique: { config: { severity: warn } }
          - not_null: { config: { severity: warn } }

  - name: opa_assessments
    description: The city's values of each property for each tax year.

  - name: pwd_parcels
    description: The Water Department's parcels, in its own coordinate system.

  - name: tax_year_assessments
    description: The city's value of each property for each tax year.

  - name: assessment_inputs
    description: Each property's characteristics and latest sale.
    columns:
      - name: property_id
        data_tests: [unique, not_null]

  - name: current_assessments
    description: Each property's value by the model, with its interval, or the reason why it has none.
    config:
      meta: &valuation
        valuation:
          id: property_id
          price: sale_price
          date: sale_date
          longitude: longitude
          latitude: latitude
          deed: deed
          as_of: loaded_on
          official_value: city_value
          unvalued_reason: unvalued_reason
          traits: [total_livable_area, total_area, year_built, interior_condition]
          numbers:
            [exterior_condition, number_of_bedrooms, number_of_bathrooms, number_stories, garage_spaces, fireplaces,
             frontage, depth]
          categories:
            [category_code, building_code, building_code_new, quality_grade, central_air, basements, type_heater,
             general_construction, view_type, zoning, zip_code]
          hold_out: { one_in: 5 }
    columns:
      - name: unvalued_reason
        data_tests:
          - accepted_values: { values: [not_residential, no_livable_area, no_location, too_few_sales] }

  - name: held_out_assessments
    description: A fifth of the sales, each valued by a model that was trained without them.
    config: { meta: *valuation }

  - name: assessment_ratio_study
    description: The model's and the city's values against the prices of the held-out sales.

  - name: tax_year_assessment_bins
    description: The distribution of the city's values in each tax year.
    data_tests:
      - bins_partition: { values_of: ref('tax_year_assessments'), per: tax_year }

  - name: current_assessment_bins
    description: The distribution of the model's values.
    data_tests:
      - bins_partition: { values_of: ref('current_assessments') }

  - name: property_tile_info
    description: Each property's shape, with the model's value and the latest tax year's.
    data_tests:
      - rows_conserved: { inputs: [ref('assessment_inputs')] }
    columns:
      - name: change
        description: The model's value over the latest tax year's, less one.
