version: 2
sources:
  - name: philadelphia
    description: The Office of Property Assessment's (OPA) files and the Water Department's (PWD) parcels.
    schema: source
    tables:
      - name: opa_properties
        extract:
          type: file
          url: "{{ env_var('PHILADELPHIA_FILES_URL', 'https://opendata-downloads.s3.amazonaws.com') }}/opa_properties_public.csv"
          # state_code is the state of the mailing address, though its name does not say so.
          exclude: [owner_*, mailing_*, state_code]
      - name: opa_assessments
        extract:
          type: file
          url: "{{ env_var('PHILADELPHIA_FILES_URL', 'https://opendata-downloads.s3.amazonaws.com') }}/assessments.csv"
      - name: pwd_parcels
        extract:
          type: arcgis
          url: "{{ env_var('PHILADELPHIA_GIS_URL', 'https://services.arcgis.com/fLeGjb7u4uXqeF9q') }}/arcgis/rest/services/PWD_PARCELS/FeatureServer/0"
          exclude: [owner*]
